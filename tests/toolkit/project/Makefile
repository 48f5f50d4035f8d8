NVCCFLAGS = -O2 -std=c++11 -gencode arch=compute_35,code=sm_35 -Xcompiler -Wall,-fno-tree-pre,-fipa-pta -MMD -MP

all: by_nvcc by_both by_gcc dot_by_nvcc dot_by_gcc

# nvcc finds the device code in the archive.
by_nvcc: main.o sum.o libkernels.a libthreads.so
	nvcc -L. -lkernels -lthreads main.o sum.o -Xlinker -rpath,$(CURDIR) -o $@
by_both: main.o sum.o kernel.o twice.o linked.o threads.o
	nvcc -Xcompiler -fopenmp $^ -o $@
by_gcc: main.o sum.o kernel.o twice.o linked.o threads.o
	g++ -fopenmp $^ -L/absent/cuda/lib64 -lcudart -lcudadevrt -lcublas -lcuda -o $@
dot_by_nvcc: dot.c
	nvcc $< -lcublas -o $@
dot_by_gcc: dot.c
	gcc $< -lcublas -o $@

main.o: main.cpp
	g++ -I/absent/cuda/include -c $<
sum.o: sum.c
	nvcc -c $<
kernel.o twice.o: %.o: %.cu
	nvcc $(NVCCFLAGS) -dc $<
threads.o: threads.cu
	nvcc $(NVCCFLAGS) --compiler-options "-fopenmp -fPIC" -c $< -o $@
linked.o: kernel.o twice.o
	nvcc -dlink $^ -o $@
libkernels.a: kernel.o twice.o
	nvcc -lib $^ -o $@
libthreads.so: threads.o
	nvcc -shared $^ -lgomp -o $@

-include $(wildcard *.d)
