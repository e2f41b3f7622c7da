#include <cstdio>

int global = 1, cold_global = 1;
static int file_static, cold_static;
inline int inline_variable = 1;
template <class T> T template_variable;

struct Hot {
    virtual int get() {
        return 1;
    }
};
struct Cold {
    virtual int get() {
        return 2;
    }
};

extern "C" __attribute__((noinline)) int *function_static() {
    static int count;
    return &count;
}

extern "C" __attribute__((noinline)) int look_up(int key) {
    switch (key) {
    case 0:
        return 0x41c0ffee;
    case 1:
        return 0x42c0ffee;
    case 2:
        return 7;
    case 3:
        return 1000;
    case 4:
        return 12;
    default:
        return 0;
    }
}

extern "C" __attribute__((noinline)) const char *name_of(int key) {
    switch (key) {
    case 0:
        return "zero";
    case 1:
        return "one";
    case 2:
        return "two";
    case 3:
        return "three";
    default:
        return nullptr;
    }
}

__attribute__((noinline)) void quiet(int count) {
    printf("a quiet literal %d\n", count);
}

void *volatile escaped;

int main(int count, char **) {
    Hot hot;
    Cold cold;
    void *all[] = {&global,
                   &cold_global,
                   &file_static,
                   &cold_static,
                   &inline_variable,
                   &template_variable<long>,
                   function_static(),
                   &hot,
                   &cold};
    escaped = all;
    printf("a hot literal %x %s\n", look_up(count), name_of(count));
    printf("made into puts\n");
    quiet(count);
}
