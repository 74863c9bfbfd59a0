CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER REFERENCES customers, cents INTEGER NOT NULL);

INSERT INTO customers VALUES (7, 'Observatory'), (8, 'Greengrocer');
