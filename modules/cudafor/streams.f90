! Streams and events. A stream that is only read may be of any kind, so that a literal 0 names the default one.
module accord_cudafor_streams
  use accord_cudafor_types
  implicit none
  private :: accord_set_thread_stream, accord_set_data_stream

  interface
    integer(4) function cudaStreamCreate(stream) bind(c, name='accord_cudaStreamCreate')
      integer(8), intent(out) :: stream
    end
    integer(4) function cudaStreamCreateWithFlags(stream, flags) &
        bind(c, name='accord_cudaStreamCreateWithFlags')
      integer(8), intent(out) :: stream
      integer(8), value :: flags
      !dir$ ignore_tkr (kd) flags
    end
    integer(4) function cudaStreamCreateWithPriority(stream, flags, priority) &
        bind(c, name='accord_cudaStreamCreateWithPriority')
      integer(8), intent(out) :: stream
      integer(8), value :: flags, priority
      !dir$ ignore_tkr (kd) flags, (kd) priority
    end
    integer(4) function cudaDeviceGetStreamPriorityRange(leastPriority, greatestPriority) &
        bind(c, name='accord_cudaDeviceGetStreamPriorityRange')
      integer(4), intent(out) :: leastPriority, greatestPriority
    end
    integer(4) function cudaStreamGetPriority(stream, priority) bind(c, name='accord_cudaStreamGetPriority')
      integer(8), value :: stream
      !dir$ ignore_tkr (kd) stream
      integer(4), intent(out) :: priority
    end
    integer(4) function cudaStreamDestroy(stream) bind(c, name='accord_cudaStreamDestroy')
      integer(8), value :: stream
      !dir$ ignore_tkr (kd) stream
    end
    integer(4) function cudaStreamSynchronize(stream) bind(c, name='accord_cudaStreamSynchronize')
      integer, dimension(..), intent(in), optional :: stream
      !dir$ ignore_tkr (k) stream
    end
    integer(4) function cudaStreamQuery(stream) bind(c, name='accord_cudaStreamQuery')
      integer(8), value :: stream
      !dir$ ignore_tkr (kd) stream
    end
    integer(4) function cudaStreamWaitEvent(stream, event, flags) bind(c, name='accord_cudaStreamWaitEvent')
      import
      integer(8), value :: stream, flags
      !dir$ ignore_tkr (kd) stream, (kd) flags
      type(cudaEvent), intent(in) :: event
    end
    integer(8) function cudaforGetDefaultStream(devptr) bind(c, name='accord_cudaforGetDefaultStream')
      type(*), dimension(..), optional :: devptr
      !dir$ ignore_tkr (d) devptr
    end
    integer(4) function cudaEventCreate(event) bind(c, name='accord_cudaEventCreate')
      import
      type(cudaEvent), intent(out) :: event
    end
    integer(4) function cudaEventCreateWithFlags(event, flags) bind(c, name='accord_cudaEventCreateWithFlags')
      import
      type(cudaEvent), intent(out) :: event
      integer(8), value :: flags
      !dir$ ignore_tkr (kd) flags
    end
    integer(4) function cudaEventDestroy(event) bind(c, name='accord_cudaEventDestroy')
      import
      type(cudaEvent), intent(in) :: event
    end
    integer(4) function cudaEventRecord(event, stream) bind(c, name='accord_cudaEventRecord')
      import
      type(cudaEvent), intent(in) :: event
      integer(8), value :: stream
      !dir$ ignore_tkr (kd) stream
    end
    integer(4) function cudaEventQuery(event) bind(c, name='accord_cudaEventQuery')
      import
      type(cudaEvent), intent(in) :: event
    end
    integer(4) function cudaEventSynchronize(event) bind(c, name='accord_cudaEventSynchronize')
      import
      type(cudaEvent), intent(in) :: event
    end
    integer(4) function cudaEventElapsedTime(time, start, end) bind(c, name='accord_cudaEventElapsedTime')
      import
      real(4), intent(out) :: time
      type(cudaEvent), intent(in) :: start, end
    end
  end interface

  interface cudaforSetDefaultStream
    integer(4) function accord_set_thread_stream(stream) bind(c, name='accord_cuf_set_thread_stream')
      integer(8), value :: stream
      !dir$ ignore_tkr (kd) stream
    end
    integer(4) function accord_set_data_stream(devptr, stream) bind(c, name='accord_cuf_set_data_stream')
      type(*), dimension(..) :: devptr
      !dir$ ignore_tkr (d) devptr
      integer(8), value :: stream
      !dir$ ignore_tkr (kd) stream
    end
  end interface
end module
