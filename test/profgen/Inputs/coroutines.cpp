// Clang splits a coroutine into parts that DWARF gives one name, and the symbols several.
#include <coroutine>

struct Numbers {
    struct promise_type {
        int value;
        Numbers get_return_object() {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        std::suspend_always initial_suspend() {
            return {};
        }
        std::suspend_always final_suspend() noexcept {
            return {};
        }
        std::suspend_always yield_value(int next) {
            value = next;
            return {};
        }
        void return_void() {}
        void unhandled_exception() {}
    };
    std::coroutine_handle<promise_type> handle;
};

[[gnu::noinline]] Numbers collatz(int n) {
    for (; n > 1; n = n % 2 ? 3 * n + 1 : n / 2)
        co_yield n;
}

int main(int argc, char **) {
    int sum = 0;
    auto numbers = collatz(26 + argc).handle;
    for (numbers.resume(); !numbers.done(); numbers.resume())
        sum += numbers.promise().value;
    numbers.destroy();
    return !sum;
}
