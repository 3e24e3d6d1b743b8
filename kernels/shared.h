/* Marks a function that both the C and the CUDA compiler build. */
#ifndef HK_SHARED_H
#define HK_SHARED_H

#ifdef __CUDACC__
#define HK_SHARED static inline __host__ __device__
#else
#define HK_SHARED static inline
#endif

#endif
