// By how much the largest element leads the second largest, and where it stands: a classifier's
// confidence and its pick, from one read. It is a template, so it serves any float dtype.
//   redux-tune --op-file margin.cu --dtypes f32,f16
template <class T>
struct Operator {
  using Element = T;
  using Number = decltype(to_number(T{}));  // f32, for the narrower floats

  struct Accumulator {
    Number first;
    Number second;
    i64 place;  // of the first; the lowest among equals, so that the order cannot matter
  };

  static Accumulator identity() { return {-INFINITY, -INFINITY, -1}; }

  static Accumulator fold(Accumulator leaders, T element, u64 index) {
    return combine(leaders, {to_number(element), -INFINITY, i64(index)});
  }

  static Accumulator combine(Accumulator a, Accumulator b) {
    const bool a_leads = a.first > b.first || (a.first == b.first && u64(a.place) < u64(b.place));
    const Accumulator leader = a_leads ? a : b;
    return {leader.first, greater(leader.second, a_leads ? b.first : a.first), leader.place};
  }

  static Number result(Accumulator leaders) { return leaders.first - leaders.second; }
  static i64 index(Accumulator leaders) { return leaders.place; }
};
