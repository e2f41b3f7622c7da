// Virtual calls, templates, lambdas, exceptions and initialisers. Compiled twice, once with -DSECOND,
// so that both units hold the same inline functions.
extern "C" int printf(const char *, ...);
extern volatile int sink;

struct Shape {
    virtual ~Shape() = default;
    virtual int area(int scale) const = 0;
};

template <typename Visit> __attribute__((noinline)) int each(int count, Visit visit) {
    int total = 0;
    for (int i = 0; i < count; i++)
        total += visit(i);
    return total;
}

__attribute__((noinline)) inline int measure(const Shape &shape, int scale) {
    if (scale < 0)
        throw scale;
    return shape.area(scale) + each(scale, [](int i) { return sink + i; });
}

Shape *make_shape(int kind);

#ifdef SECOND
volatile int sink;

struct Square : Shape {
    int area(int scale) const override {
        return scale * scale + sink;
    }
};

namespace {
struct Group : Shape {
    Shape *inner = make_shape(sink);
    ~Group() override {
        delete inner;
    }
    int area(int scale) const override {
        return each(scale, [this](int i) { return measure(*inner, i); });
    }
};
} // namespace

Shape *make_shape(int kind) {
    return kind & 1 ? static_cast<Shape *>(new Group) : new Square;
}
#else
static Shape *first = make_shape(sink);
thread_local int depth = measure(*first, sink);

int main(int argc, char **) {
    try {
        printf("%d\n", each(argc * 100, [&](int i) {
                   Shape *shape = make_shape(i + depth);
                   int area = measure(*shape, i) + first->area(i);
                   delete shape;
                   return area;
               }));
    } catch (int) {
        return 1;
    }
}
#endif
