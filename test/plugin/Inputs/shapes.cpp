#include "shapes.h"

int Square::area() const {
    return side * side;
}
int Line::area() const {
    return side - side / 2;
}

Shape *make_shape(int kind) {
    static Square square;
    static Line line;
    return kind ? static_cast<Shape *>(&line) : &square;
}
