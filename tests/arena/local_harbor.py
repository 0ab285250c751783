"""Lets Harbor run a whole job without Docker: a scratch folder stands for each container."""

import asyncio
import re
import shutil
import tempfile
from pathlib import Path

from harbor.agents.base import BaseAgent
from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities


class Local(BaseEnvironment):
    @staticmethod
    def type():
        return "local"

    @property
    def capabilities(self):
        # Its agents are the tests' own, and open no socket.
        return EnvironmentCapabilities(disable_internet=True, dynamic_network_policy=True)

    async def _apply_network_policy(self, network_policy):
        with (self.trial_paths.trial_dir / "network.txt").open("a") as log:
            log.write(network_policy.network_mode.value + "\n")

    def _validate_definition(self):
        assert (self.environment_dir / "Dockerfile").exists()

    def place(self, path):
        return self.root / str(path).lstrip("/")

    async def start(self, force_build):
        self.root = Path(tempfile.mkdtemp())
        for folder in ["app/output", "logs/agent", "logs/verifier", "logs/artifacts"]:
            self.place(folder).mkdir(parents=True)
        for source, target in re.findall(
            r"^COPY (\S+) (\S+)", (self.environment_dir / "Dockerfile").read_text(), re.MULTILINE
        ):
            upload = self.upload_dir if (self.environment_dir / source).is_dir() else self.upload_file
            await upload(self.environment_dir / source, target)

    async def stop(self, delete):
        shutil.rmtree(self.root)

    async def upload_file(self, source_path, target_path):
        self.place(target_path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source_path, self.place(target_path))

    async def upload_dir(self, source_dir, target_dir):
        shutil.copytree(source_dir, self.place(target_dir), dirs_exist_ok=True)

    async def download_file(self, source_path, target_path):
        shutil.copy(self.place(source_path), target_path)

    async def download_dir(self, source_dir, target_dir):
        shutil.copytree(self.place(source_dir), target_dir, dirs_exist_ok=True)

    async def exec(self, command, cwd=None, env=None, timeout_sec=None, user=None):
        command = re.sub(r"(?<![\w/.])/(app|logs|tests)\b", rf"{self.root}/\1", command)
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            "bash", "-c", command, cwd=self.place(cwd or "app"), stdout=pipe, stderr=pipe
        )
        stdout, stderr = await process.communicate()
        return ExecResult(stdout=stdout.decode(), stderr=stderr.decode(), return_code=process.returncode)


class Idle(BaseAgent):
    @classmethod
    def name(cls):
        return cls.__name__

    def version(self):
        return "1"

    async def setup(self, environment):
        pass

    async def run(self, instruction, environment, context):
        pass


class Slow(Idle):
    async def run(self, instruction, environment, context):
        await environment.exec("test -s input/town/nodes.csv && echo b 0 1 2 >output/town.txt")
        await asyncio.sleep(600)


class ApiRateLimitError(Exception):
    """Harbor classifies errors by their name."""


class Limited(Idle):
    async def run(self, instruction, environment, context):
        raise ApiRateLimitError
