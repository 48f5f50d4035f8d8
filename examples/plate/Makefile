# Put the prefix's lib/pkgconfig in PKG_CONFIG_PATH.
FC = gfortran
FFLAGS ?= -O2
LDLIBS += $(shell pkg-config --libs gridwork) -Wl,-rpath,$(shell pkg-config --variable=libdir gridwork)
GWCC = $(shell pkg-config --variable=gwcc gridwork)

plate: gridwork.o plate.gw.o plate_gw.o main.o
	$(FC) $(FFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@
main.o: main.f90 plate_gw.o
	$(FC) $(FFLAGS) -c $<
%_gw.o: %_gw.f90 gridwork.o
	$(FC) $(FFLAGS) -c $<
gridwork.o:
	$(FC) $(FFLAGS) -c $(shell pkg-config --variable=includedir gridwork)/gridwork/gridwork.f90

%.gw.o %_gw.f90: %.gw.c
	$(GWCC) $< -o $*.gw.o --fortran $*_gw.f90 -MD $(GWCCFLAGS)
-include *.gw.d
.SECONDARY:
