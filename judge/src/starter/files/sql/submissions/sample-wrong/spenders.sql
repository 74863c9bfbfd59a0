SELECT name, max(cents)
FROM customers JOIN orders ON orders.customer = customers.id
GROUP BY customers.id;
