// `<ios>`, `<streambuf>` and `<iomanip>`: a stream's state, and what changes it.

@in std

typedef long streamsize;
typedef long streamoff;
typedef long streampos;

// It has no areas to get from and put to: each character goes through a virtual function.
class streambuf {
 public:
  virtual ~streambuf() {}
  int sgetc() { return underflow(); }
  int sbumpc() { return uflow(); }
  int sungetc() { return seekoff(-1, SEEK_CUR, true) < 0 ? EOF : sgetc(); }
  streamsize sgetn(char *to, streamsize length) { return xsgetn(to, length); }
  streamsize sputn(const char *from, streamsize length) { return xsputn(from, length); }

  virtual int underflow() { return EOF; }
  virtual int uflow() { return EOF; }
  virtual int overflow(int) { return EOF; }
  virtual int sync() { return 0; }
  virtual streampos seekoff(streamoff, int /* whence */, bool /* is_for_input */) { return -1; }
  virtual streamsize xsgetn(char *to, streamsize length) {
    streamsize done = 0;
    for (int c; done < length && (c = uflow()) != EOF;) to[done++] = c;
    return done;
  }
  virtual streamsize xsputn(const char *from, streamsize length) {
    streamsize done = 0;
    while (done < length && overflow((unsigned char)from[done]) != EOF) done++;
    return done;
  }
};

class ios_base {
 public:
  typedef int fmtflags;
  static constexpr fmtflags boolalpha = 1, dec = 2, fixed = 4, hex = 8, internal = 16, left = 32, oct = 64, right = 128;
  static constexpr fmtflags scientific = 256, showbase = 512, showpoint = 1024, showpos = 2048, skipws = 4096;
  static constexpr fmtflags unitbuf = 8192, uppercase = 16384;
  static constexpr fmtflags adjustfield = left | right | internal, basefield = dec | oct | hex;
  static constexpr fmtflags floatfield = fixed | scientific;
  typedef int iostate;
  static constexpr iostate goodbit = 0, badbit = 1, eofbit = 2, failbit = 4;
  typedef int openmode;
  static constexpr openmode app = 1, ate = 2, binary = 4, in = 8, out = 16, trunc = 32;
  typedef int seekdir;
  static constexpr seekdir beg = SEEK_SET, cur = SEEK_CUR, end = SEEK_END;
  typedef runtime_error failure;

  explicit ios_base(streambuf *buffer) : buffer_(buffer), state_(buffer ? goodbit : badbit) {}
  virtual ~ios_base() {}
  static bool sync_with_stdio(bool = true) { return true; }
  void tie(ios_base *) {}

  fmtflags flags() const { return flags_; }
  fmtflags flags(fmtflags all) { return std::exchange(flags_, all); }
  fmtflags setf(fmtflags added) { return flags(flags_ | added); }
  fmtflags setf(fmtflags chosen, fmtflags field) { return flags((flags_ & ~field) | (chosen & field)); }
  void unsetf(fmtflags removed) { flags_ &= ~removed; }
  streamsize precision() const { return precision_; }
  streamsize precision(streamsize digits) { return std::exchange(precision_, digits); }
  streamsize width() const { return width_; }
  streamsize width(streamsize columns) { return std::exchange(width_, columns); }
  char fill() const { return fill_; }
  char fill(char c) { return std::exchange(fill_, c); }
  ios_base &copyfmt(const ios_base &other) {
    return flags_ = other.flags_, precision_ = other.precision_, width_ = other.width_, fill_ = other.fill_, *this;
  }

  streambuf *rdbuf() const { return buffer_; }
  streambuf *rdbuf(streambuf *buffer) { return state_ = buffer ? goodbit : badbit, std::exchange(buffer_, buffer); }
  iostate rdstate() const { return state_; }
  void clear(iostate state = goodbit) {
    state_ = state;
    if (state_ & thrown_for_) throw failure("basic_ios::clear: iostream error");
  }
  void setstate(iostate added) { clear(state_ | added); }
  void exceptions(iostate states) { thrown_for_ = states, clear(state_); }
  bool good() const { return state_ == goodbit; }
  bool eof() const { return state_ & eofbit; }
  bool bad() const { return state_ & badbit; }
  bool fail() const { return state_ & (failbit | badbit); }
  bool operator!() const { return fail(); }
  explicit operator bool() const { return !fail(); }

 protected:
  streambuf *buffer_;
  iostate state_, thrown_for_ = goodbit;
  fmtflags flags_ = dec | skipws;
  streamsize precision_ = 6, width_ = 0;
  char fill_ = ' ';

  int radix() const { return (flags_ & basefield) == hex ? 16 : (flags_ & basefield) == oct ? 8 : 10; }
};
typedef ios_base ios;

@for N = boolalpha showbase showpoint showpos skipws unitbuf uppercase
ios_base &$N(ios_base &stream) { return stream.setf(ios_base::$N), stream; }
ios_base &no$N(ios_base &stream) { return stream.unsetf(ios_base::$N), stream; }

@for N,V,F = left,ios_base::left,adjustfield | right,ios_base::right,adjustfield
  | internal,ios_base::internal,adjustfield | dec,ios_base::dec,basefield | hex,ios_base::hex,basefield
  | oct,ios_base::oct,basefield | fixed,ios_base::fixed,floatfield | scientific,ios_base::scientific,floatfield
  | hexfloat,ios_base::floatfield,floatfield | defaultfloat,0,floatfield
ios_base &$N(ios_base &stream) { return stream.setf($V, ios_base::$F), stream; }

// A manipulator with an argument.
struct __setting {
  void (*apply_to)(ios_base &, int);
  int argument;
};

@for N,M = setw,width(value) | setprecision,precision(value) | setfill,fill(value) | setiosflags,setf(value)
  | resetiosflags,unsetf(value)
  | setbase,setf(value == 16 ? ios_base::hex : value == 8 ? ios_base::oct : ios_base::dec\, ios_base::basefield)
__setting $N(int argument) {
  return {[](ios_base &stream, int value) { stream.$M; }, argument};
}

string put_time(const tm *date, const char *format) {
  char text[256];
  return string(text, strftime(text, sizeof text, format, date));
}
