"""Installations, from this build, from a fresh clone, from the tarball and as a .deb."""

import os
import re
import shlex
import shutil

import harness

COMMANDS = ["hrr-archive", "hrr-record", "hrr-replay", "hrr-softgpu"]
# What these tests look at does not depend on optimisation, which would triple their time.
QUICK = ["-DCMAKE_BUILD_TYPE=None", "-DCMAKE_C_FLAGS_NONE=-O0"]
BUILD_TIME_LIMIT = 1100
NOBODY = 65534


class Installing(harness.Test):
    def install_build(self, build=harness.BUILD):
        """Installs, and then moves the installation."""
        harness.run(["cmake", "--install", build, "--prefix", self.folder / "first"])
        return (self.folder / "first").rename(self.folder / "my tools")

    def clone(self):
        if not (harness.ROOT / ".git").exists():
            self.skipTest("needs a git checkout")
        harness.run(["git", "-c", "safe.directory=*", "clone", "--quiet", "--depth=1",
                     harness.ROOT.as_uri(), self.folder / "clone"])
        return self.folder / "clone"

    def use_as_ordinary_user(self, prefix):
        home = self.folder / "home dir"
        home.mkdir()
        shutil.copy(harness.case("saxpy").path, home)
        user = ["env", "-i", f"PATH={prefix}/bin:/usr/bin:/bin", f"HOME={home}"]
        if os.geteuid() == 0:
            self.folder.chmod(0o755)
            os.chown(home, NOBODY, NOBODY)
            user = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", *user]

        def shell(line):
            return harness.run([*user, *shlex.split(line)], cwd=home).stdout

        self.assertNotEqual(shell("id -u"), "0\n")
        self.assertEqual(shell("hrr-softgpu hrr-record -o run.hrr ./saxpy"), "ok\n")
        (home / "saxpy").unlink()
        shell("hrr-archive pack run.hrr")
        self.assertRegex(shell("hrr-replay --softgpu run.hrr.pack"), "reproduced.*40,000 bytes")
        self.assertIn("should replay: yes", shell("hrr-replay --info run.hrr"))

    def test_from_a_fresh_clone(self):
        clone = self.clone()
        harness.run(["cmake", "-S", clone, "-B", clone / "build", "-G", "Ninja", *QUICK])
        harness.run(["cmake", "--build", clone / "build"], timeout=BUILD_TIME_LIMIT)
        prefix = self.install_build(clone / "build")
        shutil.rmtree(clone)
        self.assertEqual(sorted(os.listdir(prefix / "bin")), [*COMMANDS, "hrrgen"])
        self.use_as_ordinary_user(prefix)

    def test_from_the_tarball(self):
        if len(self.each_sdk()) == 1 or not shutil.which("micromamba"):
            self.skipTest("needs micromamba, and scripts/test --all-sdks")
        clone, prefix = self.clone(), self.folder / "my tools"
        tarball = harness.run([clone / "scripts/package", "tarball", *QUICK],
                              env={"HRR_SDK_DIR": harness.SDK_DIR}, timeout=BUILD_TIME_LIMIT).stdout
        prefix.mkdir()
        harness.run(["tar", "-xf", tarball.strip(), "--strip-components=1", "-C", prefix])
        shutil.rmtree(clone)
        self.assertEqual(sorted(os.listdir(prefix / "bin")), COMMANDS)
        glibc = harness.SDK_DIR / "glibc-2.28/x86_64-conda-linux-gnu/sysroot/lib64"
        loader = [glibc / "ld-linux-x86-64.so.2", "--inhibit-cache", "--library-path", glibc]
        for file in [*prefix.glob("bin/*"), *prefix.glob("lib/hrr/*"), *prefix.glob("lib/*.so")]:
            # The old loader binds every symbol, and reports each one that its glibc lacks.
            trace = harness.run(["env", "LD_TRACE_LOADED_OBJECTS=1", "LD_WARN=1", "LD_BIND_NOW=1",
                                 *loader, file])
            self.assertEqual(trace.stderr, "", file)
            for library in re.findall(r"=> (\S+)", trace.stdout):
                self.assertTrue(library.startswith(str(glibc)), trace)
        self.use_as_ordinary_user(prefix)

    def test_the_deb_has_true_dependencies(self):
        harness.run(["cpack", "--config", harness.BUILD / "CPackConfig.cmake", "-B", self.folder,
                     "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=gzip"])
        [deb] = self.folder.glob("hrr_*_amd64.deb")
        depends = harness.run(["dpkg-deb", "--field", deb, "Depends"]).stdout
        self.assertEqual(sorted(part.split()[0] for part in depends.split(",")),
                         ["libc6", "libclang1-14", "libyaml-0-2"])
        harness.run(["dpkg-deb", "--extract", deb, self.folder / "root"])
        self.use_as_ordinary_user(self.folder / "root/usr")

    def test_the_reader_links_by_pkg_config_and_by_cmake(self):
        prefix, archive = self.install_build(), self.record(harness.case("saxpy"))
        example = prefix / "share/doc/hrr/examples/count_calls.c"
        flags = harness.run(["pkg-config", "--cflags", "--libs", "hrr_archive"],
                            env={"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}).stdout
        harness.run(["cc", "-std=c11", "-pedantic-errors", example, *shlex.split(flags), "-o",
                     self.folder / "first"])
        harness.run(["c++", "-fsyntax-only", "-xc++", "-I", prefix / "include",
                     prefix / "include/hrr/archive.h", prefix / "include/hrr/marks.h"])
        (self.folder / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.20)\nproject(user C)\nfind_package(hrr 0.1 REQUIRED)\n"
            f'add_executable(second "{example}")\ntarget_link_libraries(second PRIVATE hrr::archive)\n')
        harness.run(["cmake", "-G", "Ninja", "-S", self.folder, "-B", self.folder / "build",
                     f"-DCMAKE_PREFIX_PATH={prefix}"])
        harness.run(["cmake", "--build", self.folder / "build"])
        for program in (self.folder / "first", self.folder / "build/second"):
            self.assertEqual(harness.run([program, archive], env={"LD_LIBRARY_PATH": prefix / "lib"}).stdout,
                             "10 calls, 2 with uploads\n")
        exported = harness.run(["nm", "-D", "--defined-only", prefix / "lib/libhrr_archive.so"]).stdout
        declared = re.findall(r"^(?!typedef)\w.*?\b(hrr_\w+)\(",
                              (prefix / "include/hrr/archive.h").read_text(), re.MULTILINE)
        self.assertEqual(sorted(re.findall(r" T (\w+)", exported)), sorted(declared))

    def complete(self, prefix, *words):
        script = ('source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
                  '_hrr_complete "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"')
        return harness.run(["bash", "-c", script, prefix / "share/bash-completion/completions" / words[0],
                            *words], env={"PATH": f"{prefix}/bin:/usr/bin:/bin"}).stdout.split()

    def test_manual_pages_and_completion_know_every_option(self):
        prefix = self.install_build()
        for name in [*COMMANDS, "hrrgen"]:
            with self.subTest(name):
                help_text = harness.run([prefix / "bin" / name, "--help"]).stdout
                options = set(re.findall(r"^  (?:-., )?(--[a-z-]+)", help_text, re.MULTILINE))
                page = harness.run(["groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=200n",
                                    prefix / f"share/man/man1/{name}.1"])
                self.assertEqual(page.stderr, "")
                self.assertRegex(page.stdout, rf"NAME\n +{name} - \w[\s\S]*SYNOPSIS[\s\S]*EXAMPLE")
                self.assertLessEqual(options, set(re.findall(r"--[a-z-]+", page.stdout)))
                self.assertEqual(set(self.complete(prefix, name, "--")), options | {"--help", "--version"})
        self.assertEqual(self.complete(prefix, "hrr-archive", "d"), ["diff", "dump"])
        self.assertEqual(self.complete(prefix, "hrr-record", "-o", "hrr-soft"), [])
        self.assertEqual(self.complete(prefix, "hrr-softgpu", "hrr-reco"), ["hrr-record"])

    def test_missing_packages_are_named_without_root_or_apt(self):
        scripts = self.folder / "scripts"
        scripts.mkdir()
        shutil.copy(harness.ROOT / "scripts/install-packages", scripts)
        (scripts / "packages.txt").write_text("build bash\nbuild hrr-absent-package\n")
        tools = self.folder / "tools"
        tools.mkdir()
        for tool in ("awk", "dirname", "dpkg-query"):
            (tools / tool).symlink_to(shutil.which(tool))
        self.folder.chmod(0o755)
        user = ["setpriv", f"--reuid={NOBODY}"] * (os.geteuid() == 0)
        words = [*user, "env", f"PATH={tools}", scripts / "install-packages", "build"]
        self.assertRegex(harness.run(words).stderr, r"no apt.*: hrr-absent-package\n")
        (tools / "apt-get").symlink_to(shutil.which("apt-get"))
        self.assertIn("apt-get install hrr-absent-package\n", harness.run(words, status=1).stderr)
