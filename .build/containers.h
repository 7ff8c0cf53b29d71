// NumPy arrays and Python lists as the compiled kernels hold them: shared, and free of the GIL.
// Counts of references are not atomic, since each call from Python wraps its arguments anew.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <tuple>
#include <vector>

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
    struct Box { Int references; Content content; } *box = nullptr;
    Shared() {}
    ALWAYS_INLINE Shared(const Shared& other) : box(other.box) { if (box) box->references++; }
    ALWAYS_INLINE Shared(Shared&& other) noexcept : box(other.box) { other.box = nullptr; }
    ALWAYS_INLINE Shared& operator=(Shared other) { std::swap(box, other.box); return *this; }
    ALWAYS_INLINE ~Shared() { if (box && !--box->references) release(); }
    void create() { box = new Box{1, {}}; }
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
    void copy(Int start, Int stop, const Array& from, Int first) const {
        for (Int i = 0; i < stop - start; i++) (*this)[start + i] = from[first + i];
    }
    void sort_first(Int count) const { std::sort(data, data + count); }
};

template <class T> struct List {
    Shared<std::vector<T>> shared;

    static List full(Int length, const T& value) {
        List list = empty();
        list.items().assign(length, value);
        return list;
    }
    static List empty() { List list; list.shared.create(); return list; }
    std::vector<T>& items() const { return shared.box->content; }
    T& operator[](Int i) const { CHECK(i, size()); return items()[i]; }
    Int size() const { return items().size(); }
    void append(const T& item) const {
        if (items().size() == items().capacity()) return grow_and_append(item);
        items().push_back(item);
    }
    // Small at first, which is quickest to allocate. Then eightfold: unused capacity is free.
    NEVER_INLINE void grow_and_append(T item) const {
        items().reserve(size() ? size() * (size() < 1 << 15 ? 8 : 2) : 512 / sizeof(T) + 1);
        items().push_back(std::move(item));
    }
    T pop() const { T last = std::move((*this)[size() - 1]); items().pop_back(); return last; }
    void clear() const { items().clear(); }
    void sort() const { std::sort(items().begin(), items().end()); }
    bool operator!=(const List& other) const { return items() != other.items(); }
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
