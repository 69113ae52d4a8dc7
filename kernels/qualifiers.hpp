#pragma once

#if defined(__CUDACC__)
#define CAGTP_DEVICE __device__
#define CAGTP_HOST_DEVICE __host__ __device__
#else
#define CAGTP_DEVICE
#define CAGTP_HOST_DEVICE
#endif
