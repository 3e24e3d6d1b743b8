/* The read ceiling and CUB, for gpu.py. Like a histkit fill, each call waits for its result. */
#include <cub/device/device_histogram.cuh>

__device__ unsigned sink;

/* Four 16-byte loads in flight for each thread, and nothing else to do. */
static __global__ void read_all(const uint4 *data, size_t n) {
    unsigned bits = 0;
    size_t first = size_t(blockIdx.x) * blockDim.x * 4 + threadIdx.x;
#pragma unroll
    for (int i = 0; i < 4; i++)
        if (first + i * blockDim.x < n) {
            uint4 v = __ldcs(data + first + i * blockDim.x);
            bits ^= v.x ^ v.y ^ v.z ^ v.w;
        }
    if (bits == 0x12345678)
        sink = bits;
}

extern "C" int read_only(const void *data, size_t bytes) {
    read_all<<<(bytes / 16 + 2047) / 2048, 512>>>(static_cast<const uint4 *>(data), bytes / 16);
    return cudaStreamSynchronize(0);
}

template <typename T>
static int histogram(const T *x, int n, const T *edges, double lo, double hi, int nbins,
                     unsigned *counts, void *scratch, size_t size) {
    using cub::DeviceHistogram;
    int error =
        edges
            ? DeviceHistogram::HistogramRange(scratch, size, x, counts, nbins + 1, edges, n)
            : DeviceHistogram::HistogramEven(scratch, size, x, counts, nbins + 1, T(lo), T(hi), n);
    return error ? error : cudaStreamSynchronize(0);
}

/* Equal bins from lo to hi if there are no edges. */
extern "C" int cub_histogram(const void *x, int n, int itemsize, const void *edges, double lo,
                             double hi, int nbins, unsigned *counts, void *scratch, size_t size) {
    if (itemsize == 4)
        return histogram((const float *)x, n, (const float *)edges, lo, hi, nbins, counts, scratch,
                         size);
    return histogram((const double *)x, n, (const double *)edges, lo, hi, nbins, counts, scratch,
                     size);
}
