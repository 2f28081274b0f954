// `time.h` and `sys/time.h`. The zone is UTC.

#define CLOCKS_PER_SEC 1000000L

@for N,V = CLOCK_REALTIME,0 | CLOCK_MONOTONIC,1 | CLOCK_PROCESS_CPUTIME_ID,2 | CLOCK_THREAD_CPUTIME_ID,3
  | CLOCK_MONOTONIC_RAW,4 | TIME_UTC,1
#define $N $V

typedef long time_t;
typedef long suseconds_t;
typedef int clockid_t;
struct timespec { time_t tv_sec; long tv_nsec; };
struct timeval { time_t tv_sec; suseconds_t tv_usec; };
struct timezone { int tz_minuteswest, tz_dsttime; };
struct tm { int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst; };

long __nanoseconds_since_1970() { return __clscope_start_time() + __clscope_nanoseconds(); }

time_t time(time_t *to) {
  time_t now = __nanoseconds_since_1970() / 1000000000;
  return to ? *to = now : now;
}
double difftime(time_t later, time_t earlier) { return later - earlier; }
int clock_gettime(clockid_t which, timespec *to) {
  long now = which == CLOCK_REALTIME ? __nanoseconds_since_1970() : __clscope_nanoseconds();
  *to = {now / 1000000000, now % 1000000000};
  return 0;
}
int clock_getres(clockid_t, timespec *to) { return *to = {0, 1}, 0; }
int timespec_get(timespec *to, int base) { return clock_gettime(CLOCK_REALTIME, to), base; }
int gettimeofday(timeval *to, void *) {
  long now = __nanoseconds_since_1970() / 1000;
  *to = {now / 1000000, now % 1000000};
  return 0;
}
void timersub(const timeval *later, const timeval *earlier, timeval *to) {
  *to = {later->tv_sec - earlier->tv_sec, later->tv_usec - earlier->tv_usec};
  if (to->tv_usec < 0) to->tv_sec--, to->tv_usec += 1000000;
}
int nanosleep(const timespec *length, timespec *) {
  return __clscope_sleep(length->tv_sec * 1000000000 + length->tv_nsec), 0;
}

// `sys/resource.h`. All of a program's time counts as its own.
#define RUSAGE_SELF 0
struct rusage { timeval ru_utime, ru_stime; };
int getrusage(int, rusage *to) { return *to = {{clock() / 1000000, clock() % 1000000}, {0, 0}}, 0; }

// Programs borrow this from OpenMP for its clock alone.
double omp_get_wtime() { return __clscope_nanoseconds() * 1e-9; }

tm *gmtime_r(const time_t *seconds, tm *date) {
  auto is_leap = [](int year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); };
  const int month_lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  int of_day = (*seconds % 86400 + 86400) % 86400, year = 1970, month = 0;
  long days = (*seconds - of_day) / 86400;
  int weekday = (days % 7 + 11) % 7;
  while (days < 0) days += 365 + is_leap(--year);
  while (days >= 365 + is_leap(year)) days -= 365 + is_leap(year++);
  int of_year = days;
  for (int length; days >= (length = month_lengths[month] + (month == 1 && is_leap(year))); month++) days -= length;
  *date = {of_day % 60, of_day / 60 % 60, of_day / 3600, (int)days + 1, month, year - 1900, weekday, of_year, 0};
  return date;
}
tm *localtime_r(const time_t *seconds, tm *date) { return gmtime_r(seconds, date); }

@for F = gmtime localtime
tm *$F(const time_t *seconds) {
  static tm date;
  return gmtime_r(seconds, &date);
}

size_t strftime(char *to, size_t room, const char *format, const tm *date) {
  const char *days[] = {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"};
  const char *months[] = {"January", "February", "March",     "April",   "May",      "June",
                          "July",    "August",   "September", "October", "November", "December"};
  size_t length = 0;
  for (; *format; format++) {
    char part[64];
    auto number = [&](const char *style, int value) { sprintf(part, style, value); };
    auto several = [&](const char *fields) { strftime(part, sizeof part, fields, date); };
    switch (*format == '%' && format[1] ? *++format : 0) {
      case 'A': strcpy(part, days[date->tm_wday]); break;
      case 'a': sprintf(part, "%.3s", days[date->tm_wday]); break;
      case 'B': strcpy(part, months[date->tm_mon]); break;
      case 'b': sprintf(part, "%.3s", months[date->tm_mon]); break;
      case 'Y': number("%d", date->tm_year + 1900); break;
      case 'y': number("%02d", date->tm_year % 100); break;
      case 'm': number("%02d", date->tm_mon + 1); break;
      case 'd': number("%02d", date->tm_mday); break;
      case 'e': number("%2d", date->tm_mday); break;
      case 'j': number("%03d", date->tm_yday + 1); break;
      case 'H': number("%02d", date->tm_hour); break;
      case 'I': number("%02d", (date->tm_hour + 11) % 12 + 1); break;
      case 'M': number("%02d", date->tm_min); break;
      case 'S': number("%02d", date->tm_sec); break;
      case 'p': strcpy(part, date->tm_hour < 12 ? "AM" : "PM"); break;
      case 'Z': strcpy(part, "UTC"); break;
      case 'z': strcpy(part, "+0000"); break;
      case 'F': several("%Y-%m-%d"); break;
      case 'D': case 'x': several("%m/%d/%y"); break;
      case 'T': case 'X': several("%H:%M:%S"); break;
      case 'c': several("%a %b %e %T %Y"); break;
      case 0: case '%': number("%c", *format); break;
      default: number("%%%c", *format);
    }
    if (length + strlen(part) >= room) return 0;
    length += strlen(strcpy(to + length, part));
  }
  if (room) to[length] = 0;
  return length;
}
char *asctime(const tm *date) {
  static char text[64];
  return strftime(text, sizeof text, "%c\n", date), text;
}
char *ctime(const time_t *seconds) { return asctime(localtime(seconds)); }
