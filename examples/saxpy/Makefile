CFLAGS ?= -O2
CPPFLAGS += $(shell pkg-config --cflags gridwork)
LDLIBS += $(shell pkg-config --libs gridwork) -Wl,-rpath,$(shell pkg-config --variable=libdir gridwork)
GWCC = $(shell pkg-config --variable=gwcc gridwork)

saxpy: main.o saxpy.gw.o
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@
main.o: saxpy.gw.h

%.gw.o %.gw.h: %.gw.c
	$(GWCC) $< -o $*.gw.o -MD $(GWCCFLAGS) -- $(CPPFLAGS) $(CFLAGS)
-include *.gw.d
