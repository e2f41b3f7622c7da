// Each function makes its last access to the field that the comment beside it names.
#include <atomic>
#include <vector>

struct Node {
    char tag;
    long key;
    Node *next;
    int counts[6];
    unsigned char low : 3, high : 5;
    char gap;
    unsigned short wide : 12;
};

struct Item {
    int id, price, stock;
};

struct Shelf {
    long total;
    Item items[10];
    Item *spare;
    char name[];
};

union Number {
    char small;
    double large;
};

namespace shop {
struct Base {
    virtual void print();
    long serial;
    long read_serial() const {
        return serial;
    }
};

struct Mixin {
    long flavour;
};

struct Derived : Base, Mixin {
    std::atomic<int> uses;
    union {
        short code;
        void *handle;
    };
};

void Base::print() {}
} // namespace shop

struct Pool {
    char storage[4096];
    unsigned long used;
};

Node *head;
shop::Derived derived;
std::vector<Item> stock(1);

__attribute__((noinline)) Node *first_node() {
    return *static_cast<Node *volatile *>(&head);
}

extern "C" {
long plain(Node *node) { // Node.key
    return node->key;
}
long chased(Node *node) { // Node.key
    return node->next->next->key;
}
char from_global() { // Node.tag
    return head->tag;
}
long from_call() { // Node.key
    return first_node()->key;
}
int in_array(Node *node, long i) { // Node.counts
    return node->counts[i];
}
unsigned in_bits(Node *node) { // Node.wide
    return node->wide;
}
unsigned in_shared_bits(Node *node) { // Node.low Node.high
    return node->high;
}
int indexed(Item *items, long i) { // Item.stock
    return items[i].stock;
}
int in_member_array(Shelf *shelf, long i) { // Item.price
    return shelf->items[i].price;
}
int in_vector(std::vector<Item> &items, long i) { // Item.price
    return items[i].price;
}
char beyond_end(Shelf *shelf, long i) { // Shelf.name
    return shelf->name[i];
}
void stepped(Shelf *shelf, long count) { // Item.stock
#pragma clang loop unroll(disable) vectorize(disable)
    for (long i = 0; i < count; i++)
        shelf->spare[i].stock = 7;
}
char in_union(Number *number) { // Number.small
    return number->small;
}
long inherited(shop::Derived *object) { // shop::Derived.serial
    return object->read_serial();
}
long second_base(shop::Derived *object) { // shop::Derived.flavour
    return object->flavour;
}
void in_atomic(shop::Derived *object) { // shop::Derived.uses
    object->uses++;
}
short in_unnamed_union(shop::Derived *object) { // shop::Derived.code
    return object->code;
}
void from_pool(Pool *pool, long offset) { // Node.key
    Node *node = reinterpret_cast<Node *>(pool->storage + offset);
    __asm__("" : "+r"(node));
    node->key = 1;
}
void on_stack(void (*use)(Item *)) { // Item.price
    Item item;
    use(&item);
    *static_cast<volatile int *>(&item.price) = 1;
}
long opaque(void *pointer) { // unknown
    return static_cast<long *>(pointer)[1];
}
long cast_away(Number *number) { // unknown
    return reinterpret_cast<Node *>(number)->key;
}
long scattered(Node *node) {
    return node->key + node->wide;
}
}

int main() {}
