/* The parts of the runtime API that Gridwork lacks. A use fails to compile, and says why. Part of api.h. */
#ifndef GRIDWORK_RUNTIME_REFUSED_H
#define GRIDWORK_RUNTIME_REFUSED_H

/* This one spares calls in code that is never emitted, such as a header's unused helper. */
#define GW_IMPL_UNCALLABLE(what) __attribute__((error("Gridwork does not support " what)))
#if __has_attribute(unavailable)
#define GW_IMPL_UNUSABLE(what) __attribute__((unavailable("Gridwork does not support " what)))
#define GW_IMPL_UNUSABLE_CALL GW_IMPL_UNUSABLE
#else
#define GW_IMPL_UNUSABLE(what) __attribute__((deprecated("Gridwork does not support " what)))
#define GW_IMPL_UNUSABLE_CALL GW_IMPL_UNCALLABLE
#endif
/* For the stand-in of a library that programs often include and never use: its handles and first calls. */
#define GW_IMPL_REFUSE(what, ...) GW_IMPL_UNUSABLE(what) typedef int __VA_ARGS__;
#ifdef __cplusplus
#define GW_IMPL_ANY (...)
#else
#define GW_IMPL_ANY ()
#endif

#pragma GCC diagnostic push
#ifndef __cplusplus
#pragma GCC diagnostic ignored "-Wstrict-prototypes"
#endif
// clang-format off
#define GW_IMPL_F(name) cuda##name GW_IMPL_ANY, hip##name GW_IMPL_ANY
#define GW_IMPL_T(name) cuda##name, hip##name

/* Handles may be declared, as a class does that only some builds fill. */
typedef struct cudaGraphicsResource *cudaGraphicsResource_t, *hipGraphicsResource_t;

GW_IMPL_UNUSABLE("user objects in graphs") typedef int GW_IMPL_T(UserObject_t);
GW_IMPL_UNUSABLE_CALL("user objects in graphs") cudaError_t GW_IMPL_F(UserObjectCreate),
    GW_IMPL_F(GraphRetainUserObject);
GW_IMPL_UNUSABLE("kernels that launch or change graphs") typedef int cudaGraphDeviceNode_t,
    cudaGraphKernelNodeUpdate;
GW_IMPL_UNUSABLE("kernels that launch or change graphs") extern const unsigned cudaStreamGraphTailLaunch,
    cudaStreamGraphFireAndForget, GW_IMPL_T(GraphInstantiateFlagDeviceLaunch);
GW_IMPL_UNUSABLE_CALL("copying a node's attributes") cudaError_t GW_IMPL_F(GraphKernelNodeCopyAttributes);

GW_IMPL_UNUSABLE_CALL("cooperative launches on several devices") cudaError_t
    GW_IMPL_F(LaunchCooperativeKernelMultiDevice);
GW_IMPL_UNUSABLE("clusters") extern const cudaLaunchAttributeID cudaLaunchAttributeClusterDimension;
GW_IMPL_UNUSABLE_CALL("launches in steps; write <<<...>>> or cudaLaunchKernel") cudaError_t
    GW_IMPL_F(ConfigureCall), GW_IMPL_F(SetupArgument), cudaLaunch GW_IMPL_ANY;

GW_IMPL_UNUSABLE("sharing between processes") typedef int GW_IMPL_T(IpcMemHandle_t),
    GW_IMPL_T(IpcEventHandle_t), GW_IMPL_T(MemPoolPtrExportData);
GW_IMPL_UNUSABLE_CALL("sharing between processes") cudaError_t GW_IMPL_F(IpcGetMemHandle),
    GW_IMPL_F(IpcOpenMemHandle), GW_IMPL_F(IpcCloseMemHandle), GW_IMPL_F(IpcGetEventHandle),
    GW_IMPL_F(IpcOpenEventHandle), GW_IMPL_F(MemPoolExportToShareableHandle), GW_IMPL_F(MemPoolExportPointer),
    GW_IMPL_F(MemPoolImportFromShareableHandle), GW_IMPL_F(MemPoolImportPointer);
GW_IMPL_UNUSABLE("access between GPUs") typedef int GW_IMPL_T(MemAccessDesc);
GW_IMPL_UNUSABLE_CALL("access between GPUs") cudaError_t GW_IMPL_F(MemPoolSetAccess),
    GW_IMPL_F(MemPoolGetAccess);
GW_IMPL_UNUSABLE_CALL("asking where managed memory lies") cudaError_t GW_IMPL_F(MemRangeGetAttribute),
    GW_IMPL_F(MemRangeGetAttributes);

GW_IMPL_UNUSABLE("graphics interoperation") typedef int GW_IMPL_T(ExternalMemory_t),
    GW_IMPL_T(ExternalSemaphore_t);
GW_IMPL_UNUSABLE("graphics interoperation") extern const unsigned cudaGraphicsMapFlagsNone,
    cudaGraphicsMapFlagsReadOnly, cudaGraphicsMapFlagsWriteDiscard, GW_IMPL_T(GraphicsRegisterFlagsNone),
    GW_IMPL_T(GraphicsRegisterFlagsReadOnly), GW_IMPL_T(GraphicsRegisterFlagsWriteDiscard);
GW_IMPL_UNUSABLE_CALL("graphics interoperation") cudaError_t GW_IMPL_F(GraphicsMapResources),
    GW_IMPL_F(GraphicsUnmapResources), GW_IMPL_F(GraphicsUnregisterResource),
    GW_IMPL_F(GraphicsResourceGetMappedPointer), GW_IMPL_F(GraphicsSubResourceGetMappedArray),
    GW_IMPL_F(GraphicsGLRegisterBuffer), GW_IMPL_F(GraphicsGLRegisterImage), GW_IMPL_F(GLSetGLDevice),
    GW_IMPL_F(GLGetDevices), GW_IMPL_F(GLRegisterBufferObject), GW_IMPL_F(GLUnregisterBufferObject),
    GW_IMPL_F(GLMapBufferObject), GW_IMPL_F(GLUnmapBufferObject), GW_IMPL_F(ImportExternalMemory),
    GW_IMPL_F(ImportExternalSemaphore), GW_IMPL_F(GraphAddExternalSemaphoresSignalNode),
    GW_IMPL_F(GraphAddExternalSemaphoresWaitNode);
GW_IMPL_UNUSABLE_CALL("the driver API") cudaError_t GW_IMPL_F(GetDriverEntryPoint),
    GW_IMPL_F(GetFuncBySymbol);
// clang-format on
#pragma GCC diagnostic pop

#endif
