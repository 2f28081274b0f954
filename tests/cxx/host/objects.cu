// The heap, static objects and run-time types. It prints "done", after `main`.
#include <typeinfo>
#include <new>
#include "check.h"

struct Last { ~Last() { CHECK(noted("LYX")), printf("done\n"); } } last;
Noisy first('x');
int computed = first.letter + 1;
Noisy second(computed);
const Noisy &local() { static Noisy once('l'); return once; }

struct Counted {
  static int count;
  static const int limits[];
  static inline int other = 5;
  Counted() { count++; }
};
int Counted::count = 0;
const int Counted::limits[] = {1, 2, 3};
template <class T> struct PerType { static int size; };
template <class T> int PerType<T>::size = sizeof(T);
Counted many[100000];

struct Animal { virtual ~Animal() { note('A'); } virtual int legs() const = 0; };
struct Pet { int age = 3; virtual ~Pet() = default; };
struct Dog : Pet, Animal { Noisy tail{'t'}; int legs() const override { return 4; } };
struct Bird : Animal { int legs() const override; ~Bird(); };
int Bird::legs() const { return 2; }
Bird::~Bird() { note('B'); }
struct Pooled {
  static void *operator new(size_t bytes) { note('p'); return malloc(bytes); }
  void operator delete(void *block) { note('P'); free(block); }
};
// It has no copy constructor, so it must be the result itself.
struct Buffer { int *data; Buffer() : data(new int[4]{1, 2}) {} ~Buffer() { delete[] data; } };
Buffer filled() { Buffer buffer; buffer.data[2] = 3; return buffer; }

int main() {
  CHECK(noted("xy") && &local() == &local() && noted("l"));
  CHECK(Counted::count == 100000 && sizeof Counted::limits == 12 && Counted::other++ == 5 && PerType<short>::size == 2);
  int *one = new int(5), *zeros = new int[3](), (*rows)[2] = new int[*one][2]{{1, 2}};
  CHECK(*one == 5 && zeros[2] == 0 && rows[0][1] == 2 && rows[4][1] == 0);
  delete one, delete[] zeros, delete[] rows, delete (Noisy *)nullptr;
  delete[] new Noisy[3]{'a', 'b'};
  CHECK(noted("abnNBA"));
  delete new Pooled;
  CHECK(noted("pP"));
  Buffer buffer = filled();
  CHECK(buffer.data[1] == 2 && buffer.data[2] == 3 && buffer.data[3] == 0);

  Animal *animals[] = {new Dog, new Bird};
  CHECK(animals[0]->legs() + animals[1]->legs() == 6 && dynamic_cast<Pet &>(*animals[0]).age == 3);
  CHECK(typeid(*animals[0]) == typeid(Dog) && typeid(*animals[1]) != typeid(Dog) && typeid(animals[0]) == typeid(Animal *));
  CHECK(!strcmp(typeid(*animals[1]).name(), "4Bird") && !strcmp(typeid(const float *).name(), "PKf"));
  CHECK(typeid(int).hash_code() == typeid(1).hash_code() && !typeid(int).before(typeid(int)));
  try { (void)dynamic_cast<Dog &>(*animals[1]); } catch (const std::bad_cast &) { note('!'); }
  for (Animal *animal : animals) delete animal;
  CHECK(noted("t!TABA"));
}
