// LevelDB: writes, reads, scans and compacts a database whose files are in memory.
#include "workload.h"

#include <helpers/memenv/memenv.h>
#include <leveldb/db.h>
#include <leveldb/env.h>
#include <leveldb/filter_policy.h>
#include <leveldb/write_batch.h>
#include <memory>

static std::string random_key() {
    return std::string(random_word()) + "/" + std::to_string(random_below(2000));
}

static void write(leveldb::DB &database) {
    for (int i = 0; i < 2000; i++) {
        leveldb::WriteBatch batch;
        for (unsigned changes = 1 + random_below(8); changes; changes--) {
            std::string key = random_key();
            if (random_below(10))
                batch.Put(key, std::string(20 + random_below(100), 'v'));
            else
                batch.Delete(key);
        }
        checksum_add(database.Write({}, &batch).ok());
    }
}

static void read(leveldb::DB &database) {
    std::string value;
    for (int i = 0; i < 5000; i++)
        checksum_add(database.Get({}, random_key(), &value).ok() ? value.size() : 0);
    std::unique_ptr<leveldb::Iterator> at(database.NewIterator({}));
    for (int i = 0; i < 300; i++) {
        at->Seek(random_key());
        for (int step = 0; step < 30 && at->Valid(); step++, i % 4 ? at->Next() : at->Prev())
            checksum_add(at->value().size());
    }
}

static void run(int rounds) {
    while (rounds--) {
        std::unique_ptr<leveldb::Env> files(leveldb::NewMemEnv(leveldb::Env::Default()));
        std::unique_ptr<const leveldb::FilterPolicy> filter(leveldb::NewBloomFilterPolicy(10));
        leveldb::Options options;
        options.env = files.get();
        options.filter_policy = filter.get();
        options.create_if_missing = true;
        leveldb::DB *opened = nullptr;
        if (!leveldb::DB::Open(options, "/shop", &opened).ok())
            exit(1);
        std::unique_ptr<leveldb::DB> database(opened);
        write(*database);
        database->CompactRange(nullptr, nullptr);
        write(*database);
        read(*database);
    }
}
