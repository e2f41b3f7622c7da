struct Shape {
    int side = 3;
    virtual int area() const = 0;
};
struct Square : Shape {
    int area() const override;
};
struct Line : Shape {
    int area() const override;
};

Shape *make_shape(int kind);
