// The smallest operator: a sum of floats.
//   redux-tune --op-file plain_sum.cu
struct Operator {
  using Element = float;
  using Accumulator = float;

  static float identity() { return 0; }
  static float fold(float total, float element, u64 /*index*/) { return total + element; }
  static float combine(float a, float b) { return a + b; }
  static float result(float total) { return total; }
};
