// The suffixes of literals.

@in std
@with literals chrono_literals chrono
inline namespace literals {
  inline namespace chrono_literals {
    constexpr chrono::nanoseconds operator""ns(unsigned long long ticks) { return chrono::nanoseconds(ticks); }
    constexpr chrono::microseconds operator""us(unsigned long long ticks) { return chrono::microseconds(ticks); }
    constexpr chrono::milliseconds operator""ms(unsigned long long ticks) { return chrono::milliseconds(ticks); }
    constexpr chrono::seconds operator""s(unsigned long long ticks) { return chrono::seconds(ticks); }
  }
}
namespace chrono { using namespace chrono_literals; }

@in std
@with literals string_literals string_view_literals
inline namespace literals {
  inline namespace string_literals {
    string operator""s(const char *first, size_t length) { return string(first, length); }
  }
  inline namespace string_view_literals {
    constexpr string_view operator""sv(const char *first, size_t length) { return string_view(first, length); }
  }
}
