"""Threads, processes and ranks."""

import os

import harness
from recorded import RECORD, CaptureTest, program

SLURM = {"SLURM_JOB_ID": 7, "SLURM_STEP_ID": 0, "SLURM_NTASKS": 2, "SLURM_PROCID": 0}


class Processes(CaptureTest):
    def test_fork_after_calls_gives_two_parts(self):
        parent, child = self.read_all(self.record(program("lives"), "forks"))
        self.assertEqual(parent.marks(), [1, 2])
        self.assertEqual(child.note("process")["parent_pid"], parent.note("process")["pid"])
        for process, error in ((parent, "hipErrorNotReady"), (child, "hipErrorOutOfMemory")):
            self.assertEqual([call["args"]["hip_error"] for call in process.named("hipGetErrorName")],
                             [error] * 1000)

    def test_killed_worker_keeps_its_part(self):
        processes = self.read_all(self.record(program("lives"), "forks_workers"))
        self.assertEqual([(process.marks(), process.complete) for process in processes],
                         [([], True), ([1], True), ([2], False)])

    def test_exec_reuses_the_pid_in_a_new_part(self):
        lives = program("lives")
        before, after = self.read_all(self.record(lives, "execs", *lives.command("marks", 2)))
        self.assertEqual((before.marks(), after.marks()), ([1], [2]))
        self.assertEqual(before.note("process")["pid"], after.note("process")["pid"])
        self.assertEqual(after.ending, ("exit", 0))

    def test_destructors_keep_their_thread_and_device(self):
        process = self.read(self.record(program("lives"), "late_calls", gpu=("--gpus", 2)))
        self.assertEqual([(call["args"]["size"], call["thread"], call["device"])
                          for call in process.named("hipMalloc")],
                         [(1, 0, 0), (2, 1, 1), (3, 1, 1), (4, 0, 0)])


class Ranks(CaptureTest):
    def ranks(self, archive):
        notes = [process.note("process") for process in self.read_all(archive)]
        return sorted((note["rank"], note["world_size"]) for note in notes)

    def mpirun(self, *words, status=0):
        options = ["--allow-run-as-root"] if os.geteuid() == 0 else []
        return harness.run(["mpirun", *options, "--oversubscribe", "--mca", "plm", "isolated",
                            "-n", 4, *harness.softgpu(), *words], status=status, cwd=self.folder)

    def test_ranks_of_mpirun_join_one_archive(self):
        words = [RECORD, "-o", "job.hrr", *program("lives").command("marks", 1)]
        self.assertEqual(self.mpirun(*words).stdout, "ok\n" * 4)
        self.assertIn("already holds a recording", self.mpirun(*words, status=2).stderr)
        self.assertEqual(self.ranks(self.folder / "job.hrr"), [(rank, 4) for rank in range(4)])

    def test_only_chosen_ranks_are_recorded(self):
        result = self.mpirun(RECORD, "-o", "job.hrr", "--ranks", "0,2-3",
                             *program("lives").command("marks", 1))
        self.assertEqual(result.stdout, "ok\n" * 4)
        self.assertNotIn("hrr", result.stderr)
        self.assertEqual(self.ranks(self.folder / "job.hrr"), [(0, 4), (2, 4), (3, 4)])

    def test_other_launchers(self):
        torchrun = SLURM | {"MASTER_ADDR": "node-a", "MASTER_PORT": 1, "WORLD_SIZE": 2}
        for job, rank, other_job in [
            (SLURM, "SLURM_PROCID", {"SLURM_STEP_ID": 1}),
            (torchrun, "RANK", {"MASTER_PORT": 2}),
            ({"PMI_JOBID": 7, "PMI_SIZE": 2}, "PMI_RANK", {"PMI_JOBID": 8}),
        ]:
            with self.subTest(rank=rank):
                archive = self.new_path()
                words = [*harness.softgpu(), RECORD, "-o", archive,
                         *program("lives").command("marks", 1)]
                harness.run(words, env=job | {rank: 1})
                harness.run(words, env=job | {rank: 0})
                harness.run(words, env=job | {rank: 0} | other_job, status=2)
                self.assertEqual(self.ranks(archive), [(0, 2), (1, 2)])

    def test_launchers_process_tells_jobs_on_one_machine_apart(self):
        job = {"MASTER_ADDR": "node-a", "MASTER_PORT": 1, "WORLD_SIZE": 2, "LOCAL_WORLD_SIZE": 2}
        words = ["sh", "-ec", 'RANK=0 "$@"; RANK=1 "$@"; true', "sh", *harness.softgpu(), RECORD,
                 "-o", "job.hrr", *program("lives").command("marks", 1)]
        for status in (0, 2):
            harness.run(words, env=job, status=status, cwd=self.folder)
        self.assertEqual(self.ranks(self.folder / "job.hrr"), [(0, 2), (1, 2)])

    def test_ranks_are_chosen_below_a_launcher_too(self):
        script = 'for rank in 0 1 2; do RANK=$rank "$0" marks 1; done'
        words = [*harness.softgpu(), RECORD, "-o", "job.hrr", "--ranks"]
        command = ["sh", "-c", script, program("lives").path]
        job = {"MASTER_ADDR": "node-a", "WORLD_SIZE": 3}
        result = harness.run([*words, "5", *command], env=job, cwd=self.folder)
        self.assertIn("--ranks", result.stderr)
        harness.run([*words, "1", *command], env=job, cwd=self.folder)
        self.assertEqual(self.ranks(self.folder / "job.hrr"), [(1, 3)])

    def test_outer_launchers_rank_does_not_hide_the_inner_ones(self):
        script = 'MASTER_ADDR=node-a WORLD_SIZE=4 RANK=1 "$0" marks 1'
        for nodes in (1, 2):
            with self.subTest(nodes=nodes):
                archive = self.new_path()
                result = harness.run([*harness.softgpu(), RECORD, "-o", archive, "--ranks", "1", "sh",
                                      "-c", script, program("lives").path],
                                     env=SLURM | {"SLURM_NTASKS": nodes})
                self.assertEqual((result.stderr, self.ranks(archive)), ("", [(1, 4)]))

    def test_one_rank_tells_that_none_is_selected(self):
        for rank, warnings in ((0, 1), (1, 0)):
            result = harness.run([RECORD, "-o", "job.hrr", "--ranks", "2-9", "true"],
                                 env=SLURM | {"SLURM_PROCID": rank}, cwd=self.folder)
            self.assertEqual(result.stderr.count("had a rank in --ranks"), warnings)

    def test_unselected_rank_of_a_nameless_job_replaces_nothing(self):
        archive = self.new_path()
        for rank in (0, 1):
            harness.run([*harness.softgpu(), RECORD, "-o", archive, "--force", "--ranks", "0",
                         *program("lives").command("marks", 1)], env={"PMI_RANK": rank, "PMI_SIZE": 2})
        self.assertEqual(self.ranks(archive), [(0, 2)])

    def test_runs_in_an_interactive_shell_are_not_one_job(self):
        for shell in ({"SLURM_NTASKS": 1}, {"SLURM_STEP_ID": 4294967290}):
            with self.subTest(shell=shell):
                archive = self.new_path()
                for label, options, status in ((1, [], 0), (2, [], 2), (3, ["--force"], 0)):
                    harness.run([*harness.softgpu(), RECORD, "-o", archive, *options,
                                 *program("lives").command("marks", label)],
                                env=SLURM | shell, status=status)
                self.assertEqual(self.marks(archive), [[3]])
