SET sql_mode = '';
CREATE TABLE every_type (
  id INT PRIMARY KEY,
  flag TINYINT(1), big BIGINT UNSIGNED, bits BIT(9), born YEAR,
  price DECIMAL(38,10), single FLOAT, twice DOUBLE,
  day DATE, moment DATETIME(6), stamp TIMESTAMP NULL, span TIME,
  words TEXT, size ENUM('S', 'M'), tags SET('a', 'b'), document JSON, bytes BLOB, place POINT
);
INSERT INTO every_type VALUES
  (1, 2, 18446744073709551615, 257, 2024,
   1234567890123456789012345678.0123456789, 0.1, 0.30000000000000004,
   '2024-03-05', '2024-03-05 10:20:30.000001', '2024-03-05 10:20:30', '-838:59:59',
   'a "b",\n\\ 😀', 'M', 'a,b', '{"k": [1, 2]}', X'00FF', POINT(1, 2));
INSERT INTO every_type (id) VALUES (2);
INSERT INTO every_type (id, day, moment) VALUES (3, '0000-00-00', '0000-00-00 00:00:00');
