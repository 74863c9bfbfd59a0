SELECT name, coalesce(sum(cents), 0)
FROM customers LEFT JOIN orders ON orders.customer = customers.id
GROUP BY customers.id;
