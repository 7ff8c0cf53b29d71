// NumPy arrays and Python lists as the compiled kernels hold them: shared, and free of the GIL.
// Counts of references are not atomic, since each call from Python wraps its arguments anew.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <tuple>

typedef long long Int;

#ifdef _MSC_VER
#define ALWAYS_INLINE __forceinline
#define NEVER_INLINE __declspec(noinline)
#else
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
#endif

#ifdef CHECKED
#define CHECK(i, size) if (i < 0 || i >= size) throw std::out_of_range("out of a kernel's bounds")
#else
#define CHECK(i, size)
#endif

template <class Content> struct Shared {
    struct Box { Int references = 1; Content content; } *box = nullptr;
    Shared() {}
    ALWAYS_INLINE Shared(const Shared& other) : box(other.box) { if (box) box->references++; }
    ALWAYS_INLINE Shared(Shared&& other) noexcept : box(other.box) { other.box = nullptr; }
    ALWAYS_INLINE Shared& operator=(Shared other) { std::swap(box, other.box); return *this; }
    ALWAYS_INLINE ~Shared() { if (box && !--box->references) release(); }
    void create() { box = new Box; }
    NEVER_INLINE void release() { delete box; }
};

struct Memory {
    void* owned = nullptr;
    ~Memory() { std::free(owned); }
};

template <class T> struct Array {
    T* data = nullptr;
    Int length = 0, width = 0;
    void* source = nullptr;  // a NumPy array, which the caller keeps alive
    Shared<Memory> memory;  // or else its own

    static Array borrowed(void* source, void* data, Int length, Int width) {
        return {(T*)data, length, width, source, {}};
    }
    static Array empty(Int length) {
        Array a{nullptr, length};
        a.memory.create();
        a.data = (T*)(a.memory.box->content.owned = std::malloc(length * sizeof(T) + 1));
        if (!a.data) throw std::bad_alloc();
        return a;
    }
    static Array full(Int length, T value) {
        Array a = empty(length);
        std::fill_n(a.data, length, value);
        return a;
    }
    T& operator[](Int i) const { CHECK(i, length); return data[i]; }
    Int size() const { return length; }
    void fill(Int start, Int stop, T value) const {
        for (Int i = start; i < stop; i++) (*this)[i] = value;
    }
    void copy(Int start, Int stop, const Array& from, Int first, Int end) const {
        CHECK(std::abs((end - first) - (stop - start)), 1);
        for (Int i = 0; i < stop - start; i++) (*this)[start + i] = from[first + i];
    }
    void sort_first(Int count) const { std::sort(data, data + count); }
};

// A short list lies inside its own box, which spares a small node most of its allocations.
template <class T> struct Storage {
    static constexpr Int INSIDE = 512 / sizeof(T) + 1;
    Int size = 0, capacity = INSIDE;
    T* data = (T*)inside;
    alignas(T) char inside[INSIDE * sizeof(T)];

    Storage() {}
    ~Storage() {
        std::destroy_n(data, size);
        if (capacity > INSIDE) std::free(data);
    }
    // Unused capacity is free. No item points to itself, so its bytes can be moved.
    NEVER_INLINE void grow(Int least) {
        Int more = std::max(least, capacity * (capacity < 1 << 15 ? 8 : 2));
        void* moved = std::realloc(capacity > INSIDE ? data : nullptr, more * sizeof(T));
        if (!moved) throw std::bad_alloc();
        if (capacity == INSIDE) std::memcpy(moved, inside, size * sizeof(T));
        data = (T*)moved, capacity = more;
    }
};

template <class T> struct List {
    Shared<Storage<T>> shared;

    static List empty() { List list; list.shared.create(); return list; }
    static List full(Int length, const T& value) {
        List list = empty();
        if (length > list.items().capacity) list.items().grow(length);
        std::uninitialized_fill_n(list.begin(), list.items().size = length, value);
        return list;
    }
    Storage<T>& items() const { return shared.box->content; }
    Int size() const { return items().size; }
    T* begin() const { return items().data; }
    T* end() const { return begin() + size(); }
    T& operator[](Int i) const { CHECK(i, size()); return begin()[i]; }
    void append(T item) const {
        if (size() == items().capacity) items().grow(size() + 1);
        new (end()) T(std::move(item));
        items().size++;
    }
    T pop() const { T last = std::move((*this)[size() - 1]); items().size--; return last; }
    void clear() const { std::destroy(begin(), end()); items().size = 0; }
    void sort() const { std::sort(begin(), end()); }
    bool operator!=(const List& b) const { return !std::equal(begin(), end(), b.begin(), b.end()); }
};

// Records and tuples compare field by field.
template <class T> auto operator<(const T& a, const T& b) -> decltype(a.fields(), true) {
    return a.fields() < b.fields();
}
template <class T> auto operator==(const T& a, const T& b) -> decltype(a.fields(), true) {
    return a.fields() == b.fields();
}

// The C library's own are calls, which small nodes would spend much of their time in.
inline Int frexp_exponent(double x) {
    Int bits, biased = (std::memcpy(&bits, &x, 8), bits >> 52 & 2047);
    int e;
    return biased && biased < 2047 ? biased - 1022 : (std::frexp(x, &e), e);
}
inline double times_power_of_two(double x, Int e) {
    Int bits = (e + 1023) << 52;
    double power;
    return -1023 < e && e < 1024 ? (std::memcpy(&power, &bits, 8), x * power) : std::ldexp(x, e);
}
