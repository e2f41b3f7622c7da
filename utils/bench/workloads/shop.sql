-- Fills a small shop's database, and asks it the usual kinds of question.
CREATE TABLE customers(id INTEGER PRIMARY KEY, name TEXT, city TEXT);
CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INTEGER, item TEXT, price REAL, day INTEGER);
INSERT INTO customers
  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 50000)
  SELECT i, printf('customer %x', i * 2654435761 % 1000003), 'city ' || (i * 31 % 499) FROM n;
INSERT INTO orders
  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 800000)
  SELECT i, i * 7919 % 50000 + 1, 'item ' || (i * 613 % 9973), i * 37 % 10000 / 100.0, i % 365 FROM n;
CREATE INDEX by_customer ON orders(customer);
CREATE INDEX by_item ON orders(item, day);
SELECT city, count(*), round(sum(price)) FROM orders JOIN customers ON customer = customers.id
  GROUP BY city ORDER BY 3 DESC LIMIT 3;
SELECT item, count(DISTINCT customer) FROM orders WHERE item LIKE '%99%'
  GROUP BY item ORDER BY 2 DESC, 1 LIMIT 3;
UPDATE orders SET price = price * 1.1, item = upper(item) WHERE day % 3 = 0;
DELETE FROM orders WHERE customer IN (SELECT id FROM customers WHERE name GLOB '*a?');
SELECT count(*), round(max(total)) FROM
  (SELECT sum(price) OVER (PARTITION BY customer ORDER BY day) AS total FROM orders);
