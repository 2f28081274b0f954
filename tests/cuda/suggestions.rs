//! Suggested launches for kernels that depend on sizes which only their host code knows.

use clscope::compiler::Compiler;
use clscope::device::Profile;
use clscope::suggest::{Chosen, suggest_launch};
use serde_json::{Value, json};

use crate::{errors_found, launch};

/// A launch that leaves nothing to the user, and in which `check` finds no fault.
fn sound_launch(source: &str, options: Value) -> Value {
    let (profile, options) = (Profile::model("simulator").unwrap(), serde_json::from_value(options).unwrap());
    let text = suggest_launch(Compiler::ALL, source.as_bytes(), &profile, &options, Chosen::default(), &|_: &str| None);
    let suggested: Value = serde_json::from_str(&text.unwrap()).unwrap();
    assert_eq!((&suggested["needs"], errors_found(&suggested)), (&Value::Null, Vec::new()));
    suggested
}

fn sum_of(suggested: &Value, buffer: &str) -> f64 {
    let result = launch(suggested, false).unwrap();
    result["args"][buffer]["data"].as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).sum()
}

#[test]
fn a_histogram_gets_values_below_its_count_of_bins() {
    for bins in ["extern __shared__ int own[]", "__shared__ int own[4096]"] {
        let source = format!(
            "__global__ void count(const int *values, int *bins, int n, int numBins) {{
              {bins};
              int i = blockIdx.x * blockDim.x + threadIdx.x;
              for (int b = threadIdx.x; b < numBins; b += blockDim.x) own[b] = 0;
              __syncthreads();
              if (i < n) atomicAdd(&own[values[i]], 1);
              __syncthreads();
              for (int b = threadIdx.x; b < numBins; b += blockDim.x) atomicAdd(&bins[b], own[b]);
            }}"
        );
        let suggested = sound_launch(&source, json!({}));
        assert_eq!(Some(sum_of(&suggested, "bins")), suggested["args"]["n"].as_f64());
    }
}

#[test]
fn a_reduction_by_warps_gets_a_warp_for_each_slot_that_it_reads() {
    let source = "template <int THREADS> __global__ void count(int *total) {
      __shared__ int ofWarps[THREADS / 32];
      int sum = __reduce_add_sync(~0u, 1);
      if (threadIdx.x % 32 == 0) ofWarps[threadIdx.x / 32] = sum;
      __syncthreads();
      if (threadIdx.x < THREADS / 32) atomicAdd(total, ofWarps[threadIdx.x]);
    }";
    let suggested = sound_launch(source, json!({ "kernel": "count<1024>" }));
    assert_eq!(Some(sum_of(&suggested, "total")), suggested["global"][0].as_f64());
}

#[test]
fn shared_memory_grows_to_what_the_kernel_reaches() {
    let source = "__global__ void stage(float *x) {
      extern __shared__ float tiles[];
      float *second = tiles + 4096;
      second[threadIdx.x] = x[threadIdx.x];
      __syncthreads();
      x[threadIdx.x] = second[threadIdx.x ^ 1];
    }";
    assert_eq!(sound_launch(source, json!({}))["shared"], 24576);
}

#[test]
fn a_filter_that_tests_only_its_neighbours_gets_a_thread_for_each_pixel() {
    let source = "__global__ void blur(float *out, const float *in, int width, int height, int radius) {
      int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
      float sum = 0;
      for (int j = -radius; j <= radius; j++)
        for (int i = -radius; i <= radius; i++)
          if (y + j >= 0 && y + j < height && x + i >= 0 && x + i < width) sum += in[(y + j) * width + x + i];
      out[y * width + x] = sum;
    }";
    let suggested = sound_launch(source, json!({}));
    assert_eq!(suggested["global"], json!([suggested["args"]["width"], suggested["args"]["height"]]));
}
