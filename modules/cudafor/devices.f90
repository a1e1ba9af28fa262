! Devices, errors and kernel attributes. Integers that are only read may be of any kind.
module accord_cudafor_devices
  use accord_cudafor_types
  implicit none

  interface
    integer(4) function cudaGetDeviceCount(numdev) bind(c, name='accord_cudaGetDeviceCount')
      integer(4), intent(out) :: numdev
    end
    integer(4) function cudaGetDevice(devnum) bind(c, name='accord_cudaGetDevice')
      integer(4), intent(out) :: devnum
    end
    integer(4) function cudaSetDevice(devnum) bind(c, name='accord_cudaSetDevice')
      integer(8), value :: devnum
      !dir$ ignore_tkr (kd) devnum
    end
    integer(4) function cudaSetDeviceFlags(flags) bind(c, name='accord_cudaSetDeviceFlags')
      integer(8), value :: flags
      !dir$ ignore_tkr (kd) flags
    end
    integer(4) function cudaGetDeviceFlags(flags) bind(c, name='accord_cudaGetDeviceFlags')
      integer(4), intent(out) :: flags
    end
    integer(4) function cudaGetDeviceProperties(prop, devnum) bind(c, name='accord_cudaGetDeviceProperties')
      type(*) :: prop
      integer(8), value :: devnum
      !dir$ ignore_tkr (kd) devnum
    end
    integer(4) function cudaDeviceGetAttribute(val, attribute, devnum) &
        bind(c, name='accord_cudaDeviceGetAttribute')
      integer(4), intent(out) :: val
      integer(8), value :: attribute, devnum
      !dir$ ignore_tkr (kd) attribute, (kd) devnum
    end
    integer(4) function cudaDeviceSynchronize() bind(c, name='accord_cudaDeviceSynchronize')
    end
    integer(4) function cudaThreadSynchronize() bind(c, name='accord_cudaThreadSynchronize')
    end
    integer(4) function cudaDeviceReset() bind(c, name='accord_cudaDeviceReset')
    end
    integer(4) function cudaDeviceSetCacheConfig(cacheconfig) bind(c, name='accord_cudaDeviceSetCacheConfig')
      integer(8), value :: cacheconfig
      !dir$ ignore_tkr (kd) cacheconfig
    end
    integer(4) function cudaDeviceSetSharedMemConfig(config) bind(c, name='accord_cudaDeviceSetSharedMemConfig')
      integer(8), value :: config
      !dir$ ignore_tkr (kd) config
    end
    integer(4) function cudaDriverGetVersion(iversion) bind(c, name='accord_cudaDriverGetVersion')
      integer(4), intent(out) :: iversion
    end
    integer(4) function cudaRuntimeGetVersion(iversion) bind(c, name='accord_cudaRuntimeGetVersion')
      integer(4), intent(out) :: iversion
    end
    integer(4) function cudaDeviceCanAccessPeer(canAccessPeer, device, peerDevice) &
        bind(c, name='accord_cudaDeviceCanAccessPeer')
      integer(4), intent(out) :: canAccessPeer
      integer(8), value :: device, peerDevice
      !dir$ ignore_tkr (kd) device, (kd) peerDevice
    end
    integer(4) function cudaDeviceEnablePeerAccess(peerDevice, flags) &
        bind(c, name='accord_cudaDeviceEnablePeerAccess')
      integer(8), value :: peerDevice, flags
      !dir$ ignore_tkr (kd) peerDevice, (kd) flags
    end
    integer(4) function cudaDeviceDisablePeerAccess(peerDevice) &
        bind(c, name='accord_cudaDeviceDisablePeerAccess')
      integer(8), value :: peerDevice
      !dir$ ignore_tkr (kd) peerDevice
    end
    integer(4) function cudaGetLastError() bind(c, name='accord_cudaGetLastError')
    end
    integer(4) function cudaPeekAtLastError() bind(c, name='accord_cudaPeekAtLastError')
    end
    integer(4) function cudaFuncGetAttributes(attr, func) bind(c, name='accord_cudaFuncGetAttributes')
      import
      type(cudaFuncAttributes), intent(out) :: attr
      external :: func
    end
    integer(4) function cudaFuncSetAttribute(func, attribute, value) bind(c, name='accord_cudaFuncSetAttribute')
      external :: func
      integer(8), value :: attribute, value
      !dir$ ignore_tkr (kd) attribute, (kd) value
    end
    integer(4) function cudaFuncSetCacheConfig(func, cacheconfig) bind(c, name='accord_cudaFuncSetCacheConfig')
      external :: func
      integer(8), value :: cacheconfig
      !dir$ ignore_tkr (kd) cacheconfig
    end
    integer(4) function cudaOccupancyMaxActiveBlocksPerMultiprocessor(numBlocks, func, blockSize, dynamicSMemSize) &
        bind(c, name='accord_cudaOccupancyMaxActiveBlocksPerMultiprocessor')
      integer(4), intent(out) :: numBlocks
      external :: func
      integer(8), value :: blockSize, dynamicSMemSize
      !dir$ ignore_tkr (kd) blockSize, (kd) dynamicSMemSize
    end
    integer(4) function cudaDeviceSetLimit(limit, value) &
        bind(c, name='accord_cudaDeviceSetLimit')
      integer(8), value :: limit, value
      !dir$ ignore_tkr (kd) limit, (kd) value
    end
    integer(4) function cudaDeviceGetLimit(val, limit) bind(c, name='accord_cudaDeviceGetLimit')
      integer(8), intent(out) :: val
      integer(8), value :: limit
      !dir$ ignore_tkr (kd) limit
    end
    integer(4) function cudaProfilerStart() bind(c, name='accord_cudaProfilerStart')
    end
    integer(4) function cudaProfilerStop() bind(c, name='accord_cudaProfilerStop')
    end
  end interface

contains

  function cudaGetErrorString(errcode) result(text)
    integer, intent(in) :: errcode(..)
    !dir$ ignore_tkr (k) errcode
    character(:), allocatable :: text
    character(256) :: buffer
    interface
      integer(4) function explain(errcode, buffer, room) bind(c, name='accord_cuf_explain')
        integer, intent(in) :: errcode(..)
        character, intent(out) :: buffer(*)
        integer(4), value :: room
      end
    end interface
    integer :: length
    length = explain(errcode, buffer, len(buffer))
    text = buffer(:length)
  end function
end module
