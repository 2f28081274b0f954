// cuComplex.h and hip_complex.h.

@for P = cu hip
typedef float2 $PFloatComplex;
typedef float2 $PComplex;
typedef double2 $PDoubleComplex;
float2 make_$PFloatComplex(float x, float y) { return {x, y}; }
float2 make_$PComplex(float x, float y) { return {x, y}; }
double2 make_$PDoubleComplex(double x, double y) { return {x, y}; }
double2 $PComplexFloatToDouble(float2 z) { return {z.x, z.y}; }
float2 $PComplexDoubleToFloat(double2 z) { return {(float)z.x, (float)z.y}; }

@for P = cu hip
@for T,S = float,f | double,
$T $PCreal$S($T2 z) { return z.x; }
$T $PCimag$S($T2 z) { return z.y; }
$T $PCabs$S($T2 z) { return __ocl_hypot(z.x, z.y); }
$T2 $PConj$S($T2 z) { return {z.x, -z.y}; }
$T2 $PCadd$S($T2 a, $T2 b) { return {a.x + b.x, a.y + b.y}; }
$T2 $PCsub$S($T2 a, $T2 b) { return {a.x - b.x, a.y - b.y}; }
$T2 $PCmul$S($T2 a, $T2 b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
$T2 $PCfma$S($T2 a, $T2 b, $T2 c) { return $PCadd$S($PCmul$S(a, b), c); }
$T2 $PCdiv$S($T2 a, $T2 b) {
  // Scaling keeps the squares from overflowing.
  $T scale = 1 / (__ocl_fabs(b.x) + __ocl_fabs(b.y)), x = b.x * scale, y = b.y * scale, norm = x * x + y * y;
  $T2 product = $PCmul$S($T2{a.x * scale, a.y * scale}, $T2{x, -y});
  return {product.x / norm, product.y / norm};
}

typedef float2 cufftComplex;
typedef double2 cufftDoubleComplex;
typedef float cufftReal;
typedef double cufftDoubleReal;
