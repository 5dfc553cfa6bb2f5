CREATE TABLE countries (code CHAR(2) PRIMARY KEY, name VARCHAR(20), KEY by_name (name));
CREATE TABLE payments (
  id INT PRIMARY KEY, country CHAR(2), amt DECIMAL(20, 8), hash BIGINT UNSIGNED, day DATE,
  took TIME(3), text_like_a_time VARCHAR(30), paid_at DATETIME(3), KEY by_time (paid_at),
  FOREIGN KEY (country) REFERENCES countries (code));
CREATE TABLE readings (sensor VARCHAR(9), at DATETIME(6), v INT, PRIMARY KEY (sensor, at));
CREATE TABLE visits (page VARCHAR(9), amt DECIMAL(20, 8), at TIMESTAMP NULL);
CREATE TABLE mine (at DATETIME PRIMARY KEY, v INT);
INSERT INTO countries VALUES ('DE', 'Germany'), ('fr', 'France');
INSERT INTO payments VALUES
  (1, 'de', 500, 1, '2024-03-01', '10:00:00', '2024-03-05T10:20:30+00:00', '2024-03-01 00:00:00'),
  (2, 'De', -123456789.12345678, 18446744073709551615, NULL, '-00:00:01.5', NULL, '2024-03-05 10:20:30.12'),
  (3, 'FR', 7, 3, '2024-03-31', NULL, NULL, '2024-03-31 23:59:59');
INSERT INTO readings VALUES ('a', '2024-03-05 10:20:30', 1), ('a', '2024-03-05 10:20:30.5', 2);
INSERT INTO visits VALUES ('home', 123456789.12345678, '2024-03-05 10:20:30'),
  ('home', 123456789.12345678, '2024-03-05 10:20:30');
INSERT INTO mine VALUES ('2024-03-05 10:20:30', 1);
