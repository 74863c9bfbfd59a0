SELECT name, (SELECT coalesce(sum(cents), 0) FROM orders WHERE customer = customers.id)
FROM customers
ORDER BY name DESC;
