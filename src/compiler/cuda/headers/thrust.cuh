// The small parts of Thrust that kernels use. Its algorithms and containers are missing.

@with thrust
namespace thrust {}

@in thrust

@for N = tuple make_tuple tie get pair make_pair swap min max plus minus multiplies divides less greater equal_to
using std::$N;

@for F,E = maximum,a < b ? b : a | minimum,b < a ? b : a
template <class T = void> struct $F { template <class U> constexpr U operator()(U a, U b) const { return $E; } };
