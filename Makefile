# make        builds into build/, and installs nothing
# make run    installs missing packages, builds and serves; ARGS="--listen ..." adds flags
# make test   installs missing packages, builds and tests
# make install PREFIX=/usr/local DESTDIR=, make viewer, make deb
# make lint, test-asan, test-tsan, fuzz, soak, bench, pictures, golden, clean
#
# Each configuration has a folder of its own: make BUILD=build/clang CC=clang-22

BUILD ?= build
# Early scheduling makes AVX2 kernels a twentieth faster. Only gcc offers it.
SCHEDULING = -fschedule-insns -fsched-pressure
IS_GCC := $(findstring Free Software,$(shell $(CC) --version))
CFLAGS ?= -O3 -g $(if $(IS_GCC),$(SCHEDULING))
PREFIX ?= /usr/local
SYSCONFDIR ?= $(if $(filter /usr /usr/local,$(PREFIX)),,$(PREFIX))/etc
VERSION = $(shell echo PLANETD_VERSION | $(CC) -E -P -imacros common/version.h - | tr -d '" \n')
MAKEFLAGS += --no-print-directory $(if $(filter 0,$(MAKELEVEL)),-j$(shell nproc))

# Heights must round alike everywhere, so nothing may be fused or reordered. The other two let
# sqrt and selects vectorise, and change no result.
EXACT_MATH = -ffp-contract=off -fno-math-errno -fno-trapping-math
WARNINGS = -Wall -Wextra -Wshadow -Wno-unused-parameter \
	-Wno-missing-field-initializers $(if $(IS_GCC),,-Wno-pass-failed)
LANGUAGE = -std=c23 -D_GNU_SOURCE -I. --embed-dir=. --embed-dir=$(BUILD) $(WARNINGS)
COMPILE = $(CC) $(LANGUAGE) $(CPPFLAGS) $(CFLAGS) $(EXACT_MATH) $(SANITIZE) -pthread
LINK = $(COMPILE) $(LDFLAGS) -o $@ $^
GENERATOR_LIBS = -lcjson -lisal -lxxhash -ljpeg -lpng -ltiff -lmeshoptimizer -lz -lm
SERVER_LIBS = -lmicrohttpd -lsqlite3 $(GENERATOR_LIBS)

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(1)))
folders = $(call objects,$(1:%=server/%/*.c))
# The terrain and its meshes need no library but libc, so they cross-compile as they are.
TERRAIN = $(filter-out %/ptile.o %/deflate.o,$(call objects,common/*.c) $(call folders,base graph terrain/* mesh))
GENERATOR = $(call objects,common/*.c) \
	$(call folders,base graph terrain/* mesh decode encode definition export producers generator)
SERVER = $(GENERATOR) $(call folders,config store api bake http)
UNIT_TESTS = $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/test_*.c))
C_FILES = $(wildcard common/*.[ch] server/*/*.[ch] server/*/*/*.[ch] client-example/*.[ch] \
	client-example/fly/*.[ch] tests/*/*.[ch])
WEB = client-example/web

.PHONY: all viewer run install deb test check check-units check-suites generators test-asan \
	test-asan-quickly test-tsan fuzz programs checked-builds soak lint tidy bench pictures golden clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/planetd $(BUILD)/planet-fly $(BUILD)/libplanet.so $(BUILD)/include $(BUILD)/libplanetgen.a

$(BUILD)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(COMPILE) -MMD -MP -c -o $@ $<

$(BUILD)/obj/server/api/viewer.o build/tidy/server/api/viewer: $(BUILD)/viewer.js

# Without the viewer's packages the script is empty, and the daemon says at / how to get it.
# The notices of the code that is bundled end the script, and are kept in NOTICES for the packages.
NOTICES = $(BUILD)/third-party-notices.txt
$(BUILD)/viewer.js: config/deploy/list-notices.mjs \
		$(wildcard $(WEB)/src/*.ts $(WEB)/node_modules/.package-lock.json)
	@mkdir -p $(@D)
	@if [ -x $(WEB)/node_modules/.bin/esbuild ] && command -v node >/dev/null; then \
		$(WEB)/node_modules/.bin/esbuild $(WEB)/src/main.ts --bundle --minify --format=esm \
			--log-level=warning --legal-comments=none --metafile=$@.json --outfile=$@ && \
		node $< $@.json >$(NOTICES) && sed 's|^|// |' $(NOTICES) >>$@; \
	else : >$@; : >$(NOTICES); fi

# The client library. Raise the soname's number when a public struct or function changes or goes.
SONAME = libplanet.so.0
CLIENT = $(call objects,common/*.c client-example/*.c)
CLIENT_LIBS = -lcurl -lcjson -lz -lm
$(CLIENT): COMPILE += -fPIC -fno-semantic-interposition -fvisibility=hidden
$(BUILD)/libplanet.a: $(CLIENT)
	@rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/$(SONAME): $(CLIENT)
	@$(LINK) -shared -Wl,-soname,$(SONAME) $(CLIENT_LIBS)

$(BUILD)/libplanet.so: $(BUILD)/$(SONAME)
	@ln -sf $(SONAME) $@

$(BUILD)/include: config/deploy/copy-headers $(wildcard common/*.h) client-example/planet_client.h
	@$< $@ && touch $@

$(BUILD)/planet-fly: $(call objects,client-example/fly/*.c) $(BUILD)/libplanet.a
	@echo "  LD $@"
	@$(LINK) $(CLIENT_LIBS)

# The generator as one object, in which only the names of its public header are global.
$(BUILD)/libplanetgen.a: $(GENERATOR) server/generator/generator.h
	@grep -o 'pd_[a-z_]*(' server/generator/generator.h | tr -d '(' | sort -u >$(@:.a=.names)
	@$(LD) -r -o $(@:.a=.o) $(GENERATOR)
	@objcopy --keep-global-symbols=$(@:.a=.names) $(@:.a=.o)
	@rm -f $@ && $(AR) rcs $@ $(@:.a=.o)

$(BUILD)/planetd: $(call objects,server/cli/*.c) $(SERVER)
	@echo "  LD $@"
	@$(LINK) $(SERVER_LIBS)

$(BUILD)/tests/test_%: $(BUILD)/obj/tests/unit/test_%.o $(call objects,tests/unit/support.c) $(SERVER)
	@mkdir -p $(@D)
	@$(LINK) -lcmocka -lqhull_r $(SERVER_LIBS)

# This one sees the generator as a game would: through its header and its archive alone.
$(BUILD)/tests/test_generator: $(BUILD)/obj/tests/unit/test_generator.o $(BUILD)/libplanetgen.a
	@mkdir -p $(@D)
	@$(LINK) -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc -lcmocka $(GENERATOR_LIBS)

$(BUILD)/heights: $(call objects,tests/portable/heights.c) $(TERRAIN)
	@$(LINK) -lm

$(BUILD)/measure: $(call objects,tests/bench/*.c) $(SERVER)
	@$(LINK) -lLerc -ldl $(SERVER_LIBS)

$(BUILD)/fuzz_%: $(BUILD)/obj/tests/fuzz/fuzz_%.o $(call objects,tests/fuzz/support.c) $(SERVER)
	@$(LINK) -fsanitize=fuzzer $(SERVER_LIBS)

%/node_modules/.package-lock.json: %/package-lock.json
	cd $* && npm ci --ignore-scripts --no-audit --no-fund

viewer:
	@config/install-packages viewer
	@$(MAKE) $(WEB)/node_modules/.package-lock.json

run:
	@config/install-packages build
	@$(MAKE) viewer || echo "Going on without the viewer."
	@$(MAKE) all
	@exec $(BUILD)/planetd serve $(ARGS)

ROOT = $(DESTDIR)$(PREFIX)
FILL = sed -e 's|@PREFIX@|$(PREFIX)|; s|@SYSCONFDIR@|$(SYSCONFDIR)|; s|@VERSION@|$(VERSION)|'
install: all
	install -D -t "$(ROOT)/bin" $(BUILD)/planetd $(BUILD)/planet-fly
	install -D -m 644 -t "$(ROOT)/lib" $(BUILD)/libplanet.a $(BUILD)/$(SONAME)
	ln -sf $(SONAME) "$(ROOT)/lib/libplanet.so"
	config/deploy/copy-headers "$(ROOT)/include"
	install -D -m 644 -t "$(ROOT)/share/man/man1" docs/planetd.1
	install -D -m 644 -t "$(ROOT)/share/doc/planetd" docs/*.md config/deploy/nginx.conf
	test ! -s $(NOTICES) || install -m 644 -t "$(ROOT)/share/doc/planetd" $(NOTICES)
	install -D -m 644 -t "$(ROOT)/share/doc/planetd/images" docs/images/*
	install -D -m 644 -t "$(ROOT)/share/planetd/planets" config/planets/*.json
	$(FILL) config/deploy/planet.pc | install -D -m 644 /dev/stdin "$(ROOT)/lib/pkgconfig/planet.pc"
	$(FILL) config/deploy/planet-shared.pc | \
		install -D -m 644 /dev/stdin "$(ROOT)/lib/pkgconfig/planet-shared.pc"
	$(FILL) config/deploy/planetd.service | \
		install -D -m 644 /dev/stdin "$(ROOT)/lib/systemd/system/planetd.service"
	test -e "$(DESTDIR)$(SYSCONFDIR)/planetd/planetd.json" || \
		test -L "$(DESTDIR)$(SYSCONFDIR)/planetd/planetd.json" || \
		install -D -m 644 -t "$(DESTDIR)$(SYSCONFDIR)/planetd" config/deploy/planetd.json

deb:
	@config/install-packages deb
	@$(MAKE) viewer
	@rm -rf $(BUILD)/deb
	@$(MAKE) install PREFIX=/usr DESTDIR=$(BUILD)/deb
	@config/deploy/make-deb $(BUILD)/deb $(VERSION) $(BUILD)

test:
	@config/install-packages test
	@$(MAKE) generators $(WEB)/node_modules/.package-lock.json
	@$(MAKE) check SUITES="tests/http/*.test.mjs tests/portable/*.test.mjs tests/golden/*.test.mjs \
		tests/deploy/*.test.mjs tests/browser/*.test.mjs"

generators: $(BUILD)/heights
	@$(MAKE) BUILD=build/clang CC=clang-22 build/clang/heights
	@$(MAKE) BUILD=build/arm64 CC="clang-22 --target=aarch64-linux-gnu" LDFLAGS=-static build/arm64/heights

# Runs the unit tests named in UNITS and the Node suites in SUITES against this configuration.
UNITS ?= $(UNIT_TESTS)
SUITES ?= tests/http/*.test.mjs
SUITES_AT_ONCE ?= 1
check: check-units check-suites

check-units: $(UNITS)
	@for unit in $(UNITS); do $$unit || exit 1; done

check-suites: all tests/node_modules/.package-lock.json
	@PLANETD_BUILD=$(BUILD) SANITIZE="$(SANITIZE)" node --test --test-reporter=spec \
		--test-concurrency=$(SUITES_AT_ONCE) $(SUITES)

# The sanitizers' reports need only lines and functions, and -g1 compiles faster than -g.
ASAN = BUILD=build/asan CFLAGS="-O2 -g1" \
	SANITIZE="-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all"
TSAN = BUILD=build/tsan CFLAGS="-O2 -g1" SANITIZE=-fsanitize=thread UNITS=build/tsan/tests/test_store
FUZZ = BUILD=build/fuzz CC=clang-22 CFLAGS="-O1 -g1" \
	SANITIZE="-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all"

# Builds what test-asan, test-tsan and fuzz need, and runs none of it.
checked-builds:
	@$(MAKE) $(ASAN) programs
	@$(MAKE) $(TSAN) programs
	@$(MAKE) $(FUZZ) $(FUZZERS:%=build/fuzz/fuzz_%)

programs: all $(UNITS)

test-asan:
	@$(MAKE) $(ASAN) check

# For CI. It leaves out the suites that are slowest under the sanitizers.
SLOW_UNDER_ASAN = bake bake-folder bake-tilesets cache-command cache-ownership commands docs faults \
	geography queries schemas surface voxels
test-asan-quickly:
	@$(MAKE) $(ASAN) check SUITES_AT_ONCE=2 \
		SUITES="$(filter-out $(SLOW_UNDER_ASAN:%=tests/http/%.test.mjs),$(wildcard tests/http/*.test.mjs))"

test-tsan:
	@TSAN_OPTIONS=halt_on_error=1 $(MAKE) $(TSAN) check \
		SUITES="tests/http/jobs.test.mjs tests/http/cache.test.mjs tests/http/batch.test.mjs \
		tests/http/operating.test.mjs tests/http/load.test.mjs"

# What the fuzzers find stays in build/fuzz, and seeds the next run.
FUZZ_SECONDS ?= 120
FUZZERS = $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
fuzz:
	@config/install-packages ci
	@$(MAKE) $(FUZZ) $(FUZZERS:%=fuzzed-%)

fuzzed-%: $(BUILD)/fuzz_%
	@mkdir -p $(BUILD)/corpus/$*
	@$< -max_total_time=$(FUZZ_SECONDS) -timeout=300 -rss_limit_mb=8192 -artifact_prefix=$(BUILD)/ \
		$(BUILD)/corpus/$* tests/fuzz/seeds/$* 2>$<.log || { tail -n 60 $<.log; exit 1; }
	@echo "$*: $$(tail -n 1 $<.log)"

soak:
	@config/install-packages soak
	@$(MAKE) check UNITS= SUITES="tests/soak/*.test.mjs"

lint: tidy tests/node_modules/.package-lock.json $(WEB)/node_modules/.package-lock.json
	clang-format-22 --dry-run --Werror $(C_FILES)
	$(WEB)/node_modules/.bin/tsc -p $(WEB)
	tests/node_modules/.bin/biome ci --error-on-warnings .

tidy: $(patsubst %.c,build/tidy/%,$(filter %.c,$(C_FILES)))

build/tidy/%: %.c .clang-tidy $(filter %.h,$(C_FILES))
	@echo "  TIDY $<"
	@mkdir -p $(@D)
	@clang-tidy-22 --quiet $< -- $(LANGUAGE) 2>$@.log || { cat $@.log; exit 1; }
	@touch $@

bench:
	@config/install-packages bench
	@$(MAKE) all $(BUILD)/measure tests/node_modules/.package-lock.json
	@PLANETD_BUILD=$(BUILD) node tests/bench/bench.mjs $(ROWS)

pictures:
	@config/install-packages test
	@$(MAKE) tests/node_modules/.package-lock.json $(WEB)/node_modules/.package-lock.json
	@$(MAKE) all
	@PLANETD_BUILD=$(BUILD) node tests/browser/pictures.mjs

# Renews the hashes of what planets serve. It refuses output that changed under the same version.
golden: $(BUILD)/planetd tests/node_modules/.package-lock.json
	@PLANETD_BUILD=$(BUILD) node tests/golden/renew.mjs

clean:
	rm -rf build

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d $(BUILD)/obj/*/*/*/*.d)
