kernel void k(global float *distances, int n) {
  double best = 1e40;
  for (int i = 0; i < n; i++) best = distances[i] < best ? distances[i] : best;
  distances[0] = best;
}
