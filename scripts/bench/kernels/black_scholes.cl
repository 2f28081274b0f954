// The normal distribution function, by formula 26.2.17 of Abramowitz and Stegun.
float normal(float d) {
  float k = 1 / (1 + 0.2316419f * fabs(d));
  float series = k * (0.31938153f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302744f))));
  float tail = 0.39894228f * exp(-0.5f * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

kernel void black_scholes(global const float *prices, global const float *strikes, global const float *years,
                          global float *calls, global float *puts, float rate, float volatility) {
  size_t i = get_global_id(0);
  float price = prices[i], strike = strikes[i], time = years[i], spread = volatility * sqrt(time);
  float d = (log(price / strike) + (rate + 0.5f * volatility * volatility) * time) / spread;
  float discounted = strike * exp(-rate * time), call = price * normal(d) - discounted * normal(d - spread);
  calls[i] = call;
  puts[i] = call + discounted - price;
}
