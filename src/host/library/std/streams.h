// `<fstream>`, `<iostream>` and `<sstream>`: the streams of files, of the console and of strings.

@in std

// It reads and writes a `FILE`, so `cout` and `printf` keep their order, as do `cin` and `scanf`.
struct filebuf : streambuf {
  FILE *file;

  explicit filebuf(FILE *file = nullptr) : file(file) {}
  int underflow() override { return file ? ungetc(fgetc(file), file) : EOF; }
  int uflow() override { return file ? fgetc(file) : EOF; }
  streamsize xsgetn(char *to, streamsize length) override { return file ? fread(to, 1, length, file) : 0; }
  streamsize xsputn(const char *from, streamsize length) override { return file ? fwrite(from, 1, length, file) : 0; }
  streampos seekoff(streamoff offset, int whence, bool) override {
    return file && !fseek(file, offset, whence) ? ftell(file) : -1;
  }

  bool open(const char *path, ios::openmode mode) {
    if (file) return false;
    bool reads = mode & ios::in, writes = mode & ios::out;
    if (mode & ios::app) file = fopen(path, reads ? "a+" : "a");
    else if (reads && !(mode & ios::trunc)) file = fopen(path, writes ? "r+" : "r");
    else if (writes) file = fopen(path, reads ? "w+" : "w");
    if (file && mode & ios::ate) fseek(file, 0, SEEK_END);
    return file;
  }
  bool close() { return file && fclose(std::exchange(file, nullptr)) == 0; }
};

@for N,F = in,stdin | out,stdout | err,stderr
filebuf __std$N_buffer($F);

istream cin(&__stdin_buffer);
ostream cout(&__stdout_buffer);
ostream cerr(&__stderr_buffer);
ostream clog(&__stderr_buffer);

struct stringbuf : streambuf {
  string text;
  size_t read_at = 0, write_at = 0;

  string str() const { return text; }
  int underflow() override { return read_at < text.size() ? (unsigned char)text[read_at] : EOF; }
  int uflow() override { return read_at < text.size() ? (unsigned char)text[read_at++] : EOF; }
  streamsize xsputn(const char *from, streamsize length) override {
    text.replace(write_at, length, string_view(from, length));
    return write_at += length, length;
  }
  streampos seekoff(streamoff offset, int whence, bool is_for_input) override {
    size_t &position = is_for_input ? read_at : write_at;
    size_t wanted = offset + (whence == SEEK_SET ? 0 : whence == SEEK_CUR ? position : text.size());
    return wanted > text.size() ? -1 : (streampos)(position = wanted);
  }
};

// `D` is the mode by default, and `A` what is always added to it.
@for P,B,D,A = i,istream,in,in | o,ostream,out,out | ,istream,in + out,0
class $Pfstream : public $B {
  filebuf file_;

 public:
  $Pfstream() : $B(&file_) {}
  explicit $Pfstream(const string &path, openmode mode = $D) : $B(&file_) { open(path, mode); }
  $Pfstream($Pfstream &&other) : $B(&file_), file_(std::exchange(other.file_.file, nullptr)) {
    copyfmt(other), clear(other.rdstate());
  }
  ~$Pfstream() override { file_.close(); }

  bool is_open() const { return file_.file; }
  void open(const string &path, openmode mode = $D) { clear(file_.open(path.c_str(), mode | $A) ? goodbit : failbit); }
  void close() { setstate(file_.close() ? goodbit : failbit); }
};

@for P,B = i,istream | o,ostream | ,istream
class $Pstringstream : public $B {
  stringbuf text_;
  bool starts_at_end_;

 public:
  explicit $Pstringstream(openmode mode = 0) : $B(&text_), starts_at_end_(mode & (ate | app)) {}
  explicit $Pstringstream(const string &text, openmode mode = 0) : $Pstringstream(mode) { str(text); }
  $Pstringstream($Pstringstream &&other) : $B(&text_), text_(other.text_), starts_at_end_(other.starts_at_end_) {
    copyfmt(other), clear(other.rdstate());
  }

  string str() const { return text_.text; }
  void str(const string &text) {
    text_.text = text, text_.read_at = 0, text_.write_at = starts_at_end_ ? text.size() : 0;
  }
};
