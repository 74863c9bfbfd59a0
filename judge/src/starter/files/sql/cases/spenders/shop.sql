CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER REFERENCES customers, cents INTEGER NOT NULL);

INSERT INTO customers VALUES (1, 'Bakery'), (2, 'Florist'), (3, 'Library');
INSERT INTO orders VALUES (1, 1, 250), (2, 2, 1200), (3, 1, 400);
