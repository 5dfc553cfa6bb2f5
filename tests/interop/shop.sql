-- Only values that every one of the Python programs can carry.
CREATE TABLE customers (
  id INT PRIMARY KEY,
  name VARCHAR(50),
  email VARCHAR(50),
  updated_at DATETIME(6) NOT NULL DEFAULT CURRENT_TIMESTAMP(6) ON UPDATE CURRENT_TIMESTAMP(6),
  KEY by_time (updated_at)
);
INSERT INTO customers VALUES
  (1, 'Zoë "Z" O''Neil', 'zoe@example.com', '2024-03-05 10:00:00'),
  (2, '山田, 太郎', NULL, '2024-03-05 11:00:00.250000'),
  (3, 'back\\slash', 'b@example.com', '2024-03-05 12:00:00.5');

CREATE TABLE orders (
  id BIGINT PRIMARY KEY,
  customer_id INT,
  total DECIMAL(12,2),
  weight DOUBLE,
  FOREIGN KEY (customer_id) REFERENCES customers (id)
);
INSERT INTO orders VALUES
  (1, 1, 19.99, 0.125), (2, 1, -0.01, NULL), (9007199254740993, 3, 1234567890.12, 2.5);
