# GCC is the compiler that will load the plugin; BUILD is where everything generated goes.
GCC ?= gcc
BUILD ?= build
PREFIX ?= /usr/local
CXXFLAGS ?= -O2

VERSION := 0.10.0
MAKEFLAGS += --no-builtin-rules --no-print-directory -j$(shell nproc)
.DELETE_ON_ERROR:

# g++ is named as gcc is: gcc-16 and g++-16, or x86_64-linux-gnu-gcc and x86_64-linux-gnu-g++.
sibling = $(shell echo '$(GCC)' | sed 's/\(.*\)gcc/\1$(1)/')
GXX := $(call sibling,g++)
GCC_VERSION := $(shell $(GCC) -dumpfullversion)
GCC_MAJOR := $(firstword $(subst ., ,$(GCC_VERSION)))
PLUGIN_DIR := $(abspath $(shell $(GCC) -print-file-name=plugin))
GCC_PREFIX := $(abspath $(PLUGIN_DIR)/../../../../..)
IS_PACKAGED := $(filter /usr,$(GCC_PREFIX))
TARGET := $(shell $(GCC) -dumpmachine)
IS_CROSS := $(filter-out $(shell uname -m)-%,$(TARGET))
ifeq ($(origin CXX),default)
CXX := $(if $(IS_CROSS),g++,$(GXX))
endif

# A compiler outside /usr, such as conda-forge's, may have GMP and isl beside it.
ifndef IS_PACKAGED
LIBRARY_HEADERS := -idirafter $(GCC_PREFIX)/include
LIBRARY_PATH_FLAGS := -L$(GCC_PREFIX)/lib -Wl,-rpath,$(GCC_PREFIX)/lib
endif

WARNINGS := -Wall -Wextra
PLUGIN_FLAGS := -std=c++23 -fno-rtti -isystem $(PLUGIN_DIR)/include $(LIBRARY_HEADERS)
LANGUAGE := $(PLUGIN_FLAGS) -Iinclude -Iplugin -DSSAOPT_VERSION='"$(VERSION)"'
COMPILE = $(CXX) $(LANGUAGE) $(WARNINGS) -fPIC -fvisibility=hidden -fvisibility-inlines-hidden \
          $(CPPFLAGS) $(CXXFLAGS)

# A folder's sources use the same templates, so they compile far faster as one unit. With APART=1
# each compiles alone, and an edit rebuilds less.
LOADER := plugin/driver/loader.cc
sources_in = $(filter-out $(LOADER),$(sort $(wildcard $(1:%=plugin/%/*.cc))))
objects_in = $(if $(APART),$(patsubst %.cc,$(BUILD)/%.o,$(call sources_in,$(1))),$(1:%=$(BUILD)/units/%.o))
LIBRARY_OBJECTS := $(call objects_in,support ssa alias region)
POLY_OBJECTS := $(call objects_in,poly/model poly/schedule poly/expand poly/codegen poly)
LOADER_OBJECT := $(BUILD)/$(LOADER:.cc=.o)
PLUGIN_OBJECTS := $(call objects_in,passes driver)
PLUGIN := $(BUILD)/ssaopt.so
CORE := $(BUILD)/ssaopt-core.so
LIBRARY := $(BUILD)/libssaopt.a

.PHONY: all setup demo check check-real check-random bench lint format install uninstall dist deb clean \
        check-install

all: $(PLUGIN) $(CORE) $(LIBRARY)

# Setting up

COMPILER_PACKAGES := g++-$(GCC_MAJOR) gcc-$(GCC_MAJOR)-plugin-dev gfortran-$(GCC_MAJOR)
PACKAGES := $(if $(IS_PACKAGED),$(COMPILER_PACKAGES)) libgmp-dev libisl-dev dejagnu gdb python3 pkgconf

setup:
	@testsuite/lib/install-packages.sh $(PACKAGES)

# `make setup demo` must not start compiling while packages are still being installed.
$(BUILD)/headers.ok: | $(filter setup,$(MAKECMDGOALS))
	@mkdir -p $(@D)
	@[ $(GCC_MAJOR) -ge 16 ] || \
	  { echo "ssaopt: $(GCC) is GCC $(GCC_VERSION). Name a GCC 16 with 'make GCC='." >&2; exit 1; }
	@need() { echo "#include <$$1>" | $(CXX) $(LANGUAGE) $(CPPFLAGS) -E -x c++ - >/dev/null 2>&1 || \
	  { echo "ssaopt: <$$1> is missing. Install $$2, or run 'make setup'." >&2; exit 1; }; }; \
	need cstddef g++-$(GCC_MAJOR); need gmp.h libgmp-dev; need isl/ctx.h libisl-dev; \
	need plugin-version.h gcc-$(GCC_MAJOR)-plugin-dev
	@touch $@

# Building. GCC's headers are most of each file, so they are precompiled, with and without isl's.

$(BUILD)/pch/%.h.gch: $(BUILD)/headers.ok include/ssaopt/gcc.h Makefile
	@mkdir -p $(@D)
	@echo '#include "$(if $(filter isl,$*),poly/isl.h,ssaopt/gcc.h)"' > $(basename $@)
	@echo "  PCH  $*.h"
	@$(COMPILE) -x c++-header $(basename $@) -o $@
$(BUILD)/pch/isl.h.gch: plugin/poly/isl.h
.PRECIOUS: $(BUILD)/pch/%.h.gch

precompiled = $(if $(1),-include $(BUILD)/pch/$(1).h)
$(LOADER_OBJECT): $(BUILD)/headers.ok
$(LIBRARY_OBJECTS) $(PLUGIN_OBJECTS): $(BUILD)/pch/gcc.h.gch
$(LIBRARY_OBJECTS) $(PLUGIN_OBJECTS): PCH = gcc
$(POLY_OBJECTS): $(BUILD)/pch/isl.h.gch
$(POLY_OBJECTS): PCH = isl

define compile_object
@mkdir -p $(@D)
@echo "  CXX  $(patsubst $(BUILD)/units/%.cc,plugin/%,$<)"
@$(COMPILE) $(call precompiled,$(PCH)) -MMD -MP -c $< -o $@ 2> $(@:.o=.warnings); \
  status=$$?; cat $(@:.o=.warnings) >&2; exit $$status
endef
$(BUILD)/%.o: %.cc
	$(compile_object)
$(BUILD)/units/%.o: $(BUILD)/units/%.cc
	$(compile_object)

# A folder is newer than its unit once a file has come or gone.
$(BUILD)/units/%.cc: plugin/%/.
	@mkdir -p $(@D)
	@printf '#include "%s"\n' $(patsubst plugin/%,%,$(call sources_in,$*)) > $@
.PRECIOUS: $(BUILD)/units/%.cc

$(LIBRARY): $(LIBRARY_OBJECTS)
	@rm -f $@
	@$(AR) rcs $@ $^

# The loader changes whenever the core does, since ccache looks only at the file that it is given.
# Loading a shared C++ library would cost each compilation more than the passes do on most files.
$(PLUGIN): $(LOADER_OBJECT) $(CORE)
$(PLUGIN): private STAMP = -Wl,--build-id=0x$$(sha1sum < $(CORE) | cut -c-40)
$(CORE): $(POLY_OBJECTS) $(PLUGIN_OBJECTS) $(LIBRARY)
$(PLUGIN) $(CORE): plugin/driver/exports.map
	@echo "  LINK $@"
	@$(CXX) -shared $(CXXFLAGS) $(LDFLAGS) -Wl,--version-script=$< -static-libstdc++ -static-libgcc \
	  $(filter %.o,$^) $(filter %.a,$^) $(LIBRARY_PATH_FLAGS) $(STAMP) -Wl,--as-needed -lisl -ldl -o $@

-include $(patsubst %.o,%.d,$(LIBRARY_OBJECTS) $(POLY_OBJECTS) $(PLUGIN_OBJECTS))

# Testing

# Only a Fortran compiler of the same version loads the plugin. Without one, its tests are left out.
GFORTRAN ?= $(if $(filter $(GCC_VERSION),$(shell $(call sibling,gfortran) -dumpfullversion 2>&1)),$\
              $(call sibling,gfortran))
EMULATOR ?= $(if $(IS_CROSS),qemu-$(firstword $(subst -, ,$(TARGET))) -L /usr/$(TARGET))
# With Debian's 32-bit libraries, as a GCC may come without its own.
M32 := -m32 $(addprefix -B,/usr/lib32 $(wildcard /usr/lib/gcc/*/*/32))
export M32 GCC GXX GFORTRAN CXX PLUGIN_FLAGS EMULATOR
export PYTHONPATH := $(abspath testsuite/lib)
export PYTHONDONTWRITEBYTECODE := 1
export LC_ALL := C
SCRIPT = BUILD='$(abspath $(BUILD))' PLUGIN='$(abspath $(PLUGIN))'
TESTS ?= *

# Two plugins of their own link the library: one checks it, one times it.
CHECKER_OBJECTS := $(patsubst %.cc,$(BUILD)/%.o,$(wildcard testsuite/random/toolkit/*.cc))
TIMING_OBJECTS := $(BUILD)/testsuite/bench/toolkit/gcc-side.o
$(CHECKER_OBJECTS) $(TIMING_OBJECTS): $(BUILD)/pch/gcc.h.gch
$(CHECKER_OBJECTS): PCH = gcc
-include $(CHECKER_OBJECTS:.o=.d) $(TIMING_OBJECTS:.o=.d)

$(BUILD)/toolkit_check.so: $(CHECKER_OBJECTS) $(LIBRARY)
$(BUILD)/toolkit_timing.so: $(TIMING_OBJECTS) $(LIBRARY)
$(BUILD)/toolkit_check.so $(BUILD)/toolkit_timing.so:
	@$(CXX) -shared $(CXXFLAGS) $(LDFLAGS) $^ -o $@

demo: all
	@$(SCRIPT) testsuite/bench/demo.py

check: all $(BUILD)/toolkit_check.so
	@rm -rf $(BUILD)/check && mkdir -p $(BUILD)/check
	@cd $(BUILD)/check && $(SCRIPT) TESTS='$(TESTS)' DEJAGNU=/dev/null \
	  runtest --tool ssaopt --srcdir '$(abspath testsuite)' 2>&1 | grep -E '^(FAIL|ERROR|UNRES)'; \
	  awk -f '$(abspath testsuite/lib/summary.awk)' ssaopt.sum

check-random: all $(BUILD)/toolkit_check.so
	@$(SCRIPT) testsuite/random/toolkit-test.py 1 300
	@$(SCRIPT) testsuite/random/passes-test.py 1 300
	@$(SCRIPT) testsuite/random/nest-test.py 1 2100
	@testsuite/lib/install-packages.sh csmith libcsmith-dev gcc-multilib
	@$(SCRIPT) testsuite/random/nest-test.py 1 50 $(M32) -msse2 -mfpmath=sse -fno-pie -no-pie
	@$(SCRIPT) testsuite/random/csmith.py 1 5600

check-real: all
	@testsuite/lib/install-packages.sh dpkg-dev gcc-12-source tcl gcc-multilib valgrind libeigen3-dev
	@$(SCRIPT) testsuite/real/applications.py
	@$(SCRIPT) testsuite/real/torture.py
	@$(SCRIPT) testsuite/real/perl.py
	@$(SCRIPT) testsuite/real/libraries.py
	@$(SCRIPT) testsuite/real/flags.py
	@$(SCRIPT) testsuite/real/flags.py health

check-install: all
	@testsuite/lib/install-packages.sh ccache cmake git meson
	@$(SCRIPT) testsuite/real/installed.py

bench: all $(BUILD)/toolkit_timing.so
	@testsuite/lib/install-packages.sh clang-22 libpolly-22-dev llvm-22-dev libopenblas-serial-dev \
	  dpkg-dev tcl valgrind
	@$(SCRIPT) testsuite/bench/loops.py
	@$(SCRIPT) testsuite/bench/loops.py --no-peers --flags=-O2 --sizes large
	@$(SCRIPT) testsuite/bench/loops.py --threads --sizes large cubic quartic
	@$(SCRIPT) testsuite/bench/compile-time.py
	@$(SCRIPT) testsuite/bench/blas.py
	@$(SCRIPT) testsuite/bench/spelled.py
	@$(SCRIPT) testsuite/bench/toolkit.py
	@$(SCRIPT) testsuite/bench/scaling.py
	@$(SCRIPT) testsuite/bench/blas-variants.py reference
	@$(SCRIPT) testsuite/bench/blas-variants.py gsl
	@$(SCRIPT) testsuite/bench/applications.py
	@$(SCRIPT) testsuite/bench/applications.py compile

# Linting

code_in = $(sort $(shell find $(1) -name '*.h' -o -name '*.cc' -o -name '*.c'))
CODE = $(call code_in,include plugin testsuite docs)

format:
	@clang-format-22 -i $(CODE)

# The sources' warnings are errors here. They come from the build, as a second pass takes minutes.
lint: $(LOADER_OBJECT) $(PLUGIN_OBJECTS) $(POLY_OBJECTS) $(LIBRARY_OBJECTS)
	@! cat $(^:.o=.warnings) | grep .
	@clang-format-22 --dry-run --Werror $(CODE)
	@shellcheck .ci/run testsuite/lib/*.sh
	@flake8 --max-line-length=110 testsuite
	@$(SCRIPT) testsuite/lib/lint.py $(COMPILE) -- $(LANGUAGE) $(CPPFLAGS) $(WARNINGS) \
	  --gcc-install-dir=$(dir $(PLUGIN_DIR))

# Installing

# dlopen finds a bare "ssaopt.so" only in the loader's own folders, or in conda's through an rpath.
LINK_DIR ?= $(if $(IS_CROSS),,$(if $(findstring conda,$(TARGET)),$(GCC_PREFIX),/usr)/lib)
FILL_IN = sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@VERSION@|$(VERSION)|' -e 's|@GCC_MAJOR@|$(GCC_MAJOR)|g' \
          -e 's|@PLUGIN@|$(PLUGIN_DIR)/ssaopt.so|' -e 's|@PLUGIN_FLAGS@|$(PLUGIN_FLAGS)|'
comma := ,
DESCRIPTIONS := lib/pkgconfig/ssaopt.pc lib/cmake/ssaopt/ssaopt-config.cmake
UNDER_PREFIX := $(DESCRIPTIONS) lib/libssaopt.a share/man/man7/ssaopt.7

install: all
	install -D -m 755 -t '$(DESTDIR)$(PLUGIN_DIR)' $(PLUGIN) $(CORE)
	$(if $(LINK_DIR),install -d '$(DESTDIR)$(LINK_DIR)' && \
	  ln -sfr '$(DESTDIR)$(PLUGIN_DIR)/ssaopt.so' '$(DESTDIR)$(LINK_DIR)/ssaopt.so')
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/lib' $(LIBRARY)
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/include/ssaopt' include/ssaopt/*.h
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/share/man/man7' docs/ssaopt.7
	@for file in $(DESCRIPTIONS); do $(FILL_IN) plugin/packaging/$${file##*/}.in | \
	  install -D -m 644 /dev/stdin '$(DESTDIR)$(PREFIX)/'$$file || exit; done

uninstall:
	rm -f $(foreach file,$(UNDER_PREFIX),'$(DESTDIR)$(PREFIX)/$(file)') \
	  '$(DESTDIR)$(PLUGIN_DIR)/ssaopt.so' '$(DESTDIR)$(PLUGIN_DIR)/ssaopt-core.so' \
	  $(if $(LINK_DIR),'$(DESTDIR)$(LINK_DIR)/ssaopt.so')
	rm -rf '$(DESTDIR)$(PREFIX)/include/ssaopt' '$(DESTDIR)$(PREFIX)/lib/cmake/ssaopt'

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/ssaopt-$(VERSION).tar.gz --owner=0 --group=0 --sort=name \
	  --transform 's|^|ssaopt-$(VERSION)/|' Makefile README.md LICENSE docs include plugin testsuite \
	  .ci .clang-format .clang-tidy

deb: all
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR='$(abspath $(BUILD))/deb' PREFIX=/usr
	install -D -m 644 -t $(BUILD)/deb/usr/share/doc/ssaopt README.md LICENSE docs/*.md
	$(FILL_IN) -e "s|@ARCHITECTURE@|$$(dpkg --print-architecture)|" \
	  -e 's|@COMPILER@|$(if $(IS_PACKAGED),gcc-$(GCC_MAJOR)$(comma) )|' plugin/packaging/control.in | \
	  install -D -m 644 /dev/stdin $(BUILD)/deb/DEBIAN/control
	dpkg-deb --root-owner-group --build $(BUILD)/deb $(BUILD)

clean:
	rm -rf $(BUILD)
