// SQLite: fills a shop's database in memory, and then queries and changes it.
#include "workload.h"

#include <sqlite3.h>
#include <string.h>

static sqlite3 *database;

static void check(int status) {
    if (status == SQLITE_OK)
        return;
    fprintf(stderr, "%s\n", sqlite3_errmsg(database));
    exit(1);
}

// The name of each parameter says what it is to be given.
static void execute(int times, const char *sql) {
    sqlite3_stmt *statement;
    check(sqlite3_prepare_v2(database, sql, -1, &statement, NULL));
    while (times--) {
        for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++) {
            if (strstr(sqlite3_bind_parameter_name(statement, i), "word"))
                sqlite3_bind_text(statement, i, random_word(), -1, SQLITE_STATIC);
            else
                sqlite3_bind_int(statement, i, (int)random_below(1000));
        }
        while (sqlite3_step(statement) == SQLITE_ROW)
            for (int i = 0; i < sqlite3_column_count(statement); i++)
                checksum_add((uint64_t)sqlite3_column_bytes(statement, i));
        check(sqlite3_reset(statement));
    }
    sqlite3_finalize(statement);
}

static void fill(void) {
    execute(1, "CREATE TABLE customers(id INTEGER PRIMARY KEY, name TEXT, city TEXT)");
    execute(1, "CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INTEGER, item TEXT, price "
               "REAL, day INTEGER)");
    execute(1, "CREATE INDEX by_customer ON orders(customer)");
    execute(1, "BEGIN");
    execute(1000, "INSERT INTO customers VALUES(NULL, printf('%s %x', :word, :n), :word2)");
    execute(3000, "INSERT INTO orders VALUES(NULL, :a, :word || ' ' || :b, :c / 7.0, :d % 365)");
    execute(1, "CREATE INDEX by_item ON orders(item, day)");
    execute(1, "COMMIT");
}

static void use(void) {
    for (int i = 0; i < 150; i++) {
        execute(3, "SELECT name, item, price FROM orders JOIN customers c ON customer = c.id "
                   "WHERE c.id = :n AND (day > 10 OR price < 50) ORDER BY day LIMIT 5");
        execute(1, "UPDATE orders SET price = price * 1.1, item = upper(item) WHERE customer = :n");
    }
    execute(1, "SELECT city, count(*), round(sum(price)) FROM orders JOIN customers c "
               "ON customer = c.id GROUP BY city ORDER BY 3 DESC");
    execute(2, "SELECT item, count(DISTINCT customer) FROM orders WHERE item LIKE '%' || :word || "
               "'%' GROUP BY item ORDER BY 2 DESC, 1 LIMIT 20");
    execute(1, "SELECT max(total) FROM (SELECT sum(price) OVER (PARTITION BY customer ORDER BY day)"
               " AS total FROM orders WHERE day < 100)");
    execute(2,
            "DELETE FROM orders WHERE customer IN (SELECT id FROM customers WHERE city = :word)");
}

static void run(int rounds) {
    while (rounds--) {
        check(sqlite3_open(":memory:", &database));
        fill();
        use();
        sqlite3_close(database);
    }
}
