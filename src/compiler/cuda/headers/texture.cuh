// Texture and surface objects. `cuda/texture.rs` lays out what an object points to.

// `shape` is the number of dimensions, plus 4 if a layer follows them. With 0, `x` has the bits of an index.
@for T = float int
$T __clscope_texture_$T(unsigned long long object, float x, float y, float z, int shape, int channel);

@for N,T,C = char,signed char,int | uchar,unsigned char,int | short,short,int | ushort,unsigned short,int | int,int,int
  | uint,unsigned,int | float,float,float
void __clscope_texel($T *to, unsigned long long object, float x, float y, float z, int shape, int channel = 0) {
  *to = __clscope_texture_$C(object, x, y, z, shape, channel);
}
void __clscope_texel($N1 *to, unsigned long long object, float x, float y, float z, int shape) {
  __clscope_texel(&to->x, object, x, y, z, shape);
}
void __clscope_texel($N2 *to, unsigned long long object, float x, float y, float z, int shape) {
  __clscope_texel(&to->x, object, x, y, z, shape), __clscope_texel(&to->y, object, x, y, z, shape, 1);
}
void __clscope_texel($N4 *to, unsigned long long object, float x, float y, float z, int shape) {
  __clscope_texel(&to->x, object, x, y, z, shape), __clscope_texel(&to->y, object, x, y, z, shape, 1);
  __clscope_texel(&to->z, object, x, y, z, shape, 2), __clscope_texel(&to->w, object, x, y, z, shape, 3);
}

void __clscope_texel(char *to, unsigned long long object, float x, float y, float z, int shape) {
  *to = __clscope_texture_int(object, x, y, z, shape, 0);
}

// An object has one mip level, which every level of detail gives.
@for F,P,A = tex1Dfetch,int x,__builtin_bit_cast(float\, x)\, 0\, 0\, 0 | tex1D,float x,x\, 0\, 0\, 1
  | tex2D,float x\, float y,x\, y\, 0\, 2 | tex3D,float x\, float y\, float z,x\, y\, z\, 3
  | tex1DLayered,float x\, int layer,x\, layer\, 0\, 5 | tex2DLayered,float x\, float y\, int layer,x\, y\, layer\, 6
  | tex1DLod,float x\, float,x\, 0\, 0\, 1 | tex2DLod,float x\, float y\, float,x\, y\, 0\, 2
  | tex3DLod,float x\, float y\, float z\, float,x\, y\, z\, 3
template <class T> void $F(T *texel, unsigned long long object, $P) { __clscope_texel(texel, object, $A); }
template <class T> T $F(unsigned long long object, $P) {
  T texel;
  __clscope_texel(&texel, object, $A);
  return texel;
}

@for F,P = texCubemap,float x\, float y\, float z | tex2Dgather,float x\, float y\, int z = 0
unsigned __clscope_unsupported_$F(unsigned long long, float, float, float);
template <class T> T $F(unsigned long long object, $P) {
  union { unsigned words[(sizeof(T) + 3) / 4]; T texel; } fetched;
  #pragma unroll
  for (unsigned i = 0; i < (sizeof(T) + 3) / 4; i++) fetched.words[i] = __clscope_unsupported_$F(object, x, y, z);
  return fetched.texel;
}

@with cudaSurfaceBoundaryMode cudaBoundaryModeZero cudaBoundaryModeClamp cudaBoundaryModeTrap
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

void __clscope_leave_surface();

// `x` counts bytes. The result is null for a place outside that `mode` does not clamp.
template <class T> T *__clscope_surface(unsigned long long object, int x, int y, int z, int mode) {
  const int *words = (const int *)object;
  int last_x = words[4] * (words[7] & 255) * (words[7] >> 8) - (int)sizeof(T);
  int near_x = max(min(x, last_x), 0), near_y = max(min(y, words[5] - 1), 0), near_z = max(min(z, words[6] - 1), 0);
  if (mode != cudaBoundaryModeClamp && (near_x != x || near_y != y || near_z != z)) {
    if (mode == cudaBoundaryModeTrap) __clscope_leave_surface();
    return nullptr;
  }
  return (T *)(*(char *const *)object + near_x + (long)near_y * words[2] + (long)near_z * words[3]);
}

@for D,P,A = 1D,int x,x\, 0\, 0 | 2D,int x\, int y,x\, y\, 0 | 3D,int x\, int y\, int z,x\, y\, z
  | 1DLayered,int x\, int y,x\, y\, 0 | 2DLayered,int x\, int y\, int z,x\, y\, z
template <class T> void surf$Dread(T *texel, unsigned long long object, $P, int mode = cudaBoundaryModeTrap) {
  const T *place = __clscope_surface<T>(object, $A, mode);
  *texel = place ? *place : T{};
}
template <class T> T surf$Dread(unsigned long long object, $P, int mode = cudaBoundaryModeTrap) {
  const T *place = __clscope_surface<T>(object, $A, mode);
  return place ? *place : T{};
}
template <class T> void surf$Dwrite(T texel, unsigned long long object, $P, int mode = cudaBoundaryModeTrap) {
  if (T *place = __clscope_surface<T>(object, $A, mode)) *place = texel;
}
