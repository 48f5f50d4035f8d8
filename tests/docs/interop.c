/* Only compiled: it needs an NVIDIA GPU. */
#include <cublas_v2.h>
#include <gridwork/gridwork.h>

gw_queue *share_streams(gw_device *device, gw_queue *queue, cublasHandle_t blas, cudaStream_t mine);

gw_queue *share_streams(gw_device *device, gw_queue *queue, cublasHandle_t blas, cudaStream_t mine)
{
    gw_device_make_current(device);                  /* for the vendor's own calls on this thread */
    cublasSetStream(blas, gw_queue_native(queue));   /* a library works on Gridwork's stream */
    gw_queue *wrapped = gw_queue_wrap(device, mine); /* or Gridwork works on yours */
    return wrapped;
}
