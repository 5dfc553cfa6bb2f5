#include "tests/support/process.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <system_error>
#include <thread>
#include <utility>

#include "common/io.h"
#include "tests/support/files.h"

namespace singer::test {
namespace {

int Checked(int result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

int MemoryFile() { return Checked(memfd_create("stream", MFD_CLOEXEC), "memfd_create"); }

std::string PathOf(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

std::array<int, 2> MakePipe() {
  std::array<int, 2> ends = {};
  Checked(pipe2(ends.data(), O_CLOEXEC), "pipe2");
  return ends;
}

bool WriteAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

// `command` behind a call of env that sets its folder and environment.
Command WithEnvironment(const Command& command, const Launch& launch) {
  Command words = {"env"};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, std::string_view(*entry).find('='));
    for (const char* prefix :
         {"TAP_MYSQL_", "TARGET_SQLITE_", "MYSQL_PWD", "MYSQL_HOME", "MELTANO_", "NO_COLOR"}) {
      if (name.starts_with(prefix)) words.push_back("--unset=" + name);
    }
  }
  if (!launch.folder.empty()) {
    words.insert(words.end(), {"--chdir=" + launch.folder, "HOME=" + launch.folder});
  }
  words.push_back("PATH=" + EnvironmentOr("TEST_PROGRAMS", PROGRAM_FOLDER) + ":" +
                  EnvironmentOr("PATH", "/usr/bin"));
  for (const auto& [name, value] : launch.environment) words.push_back(name + "=" + value);
  words.append_range(command);
  return words;
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  constexpr std::size_t kShown = 3000;
  return stream << "exit code " << outcome.code << "\nstdout: " << outcome.out.substr(0, kShown)
                << "\nstderr: " << outcome.err.substr(0, kShown);
}

Process::Process(const Command& command, const Launch& launch) {
  int input = -1;
  if (launch.input) {
    input = MemoryFile();
    WriteAll(input, *launch.input);
    lseek(input, 0, SEEK_SET);
  } else {
    const auto ends = MakePipe();
    input = ends[0];
    input_ = ends[1];
  }
  Start(command, launch, input);
  close(input);
}

Process::Process(const Command& command, const Launch& launch, Process& feeder) {
  Start(command, launch, fileno(feeder.piped_));
  feeder.CloseOutput();
}

void Process::Start(const Command& command, const Launch& launch, int input) {
  std::signal(SIGPIPE, SIG_IGN);
  out_ = MemoryFile();
  err_ = MemoryFile();
  int output = out_;
  if (launch.output == Output::kPiped) {
    const auto ends = MakePipe();
    piped_ = fdopen(ends[0], "r");
    output = ends[1];
  }
  Command words = WithEnvironment(command, launch);
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  id_ = Checked(fork(), "fork");
  if (id_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::signal(SIGPIPE, SIG_DFL);
    dup2(input, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(err_, STDERR_FILENO);
    execv("/usr/bin/env", arguments.data());
    _exit(127);
  }
  if (output != out_) close(output);
}

Process::~Process() {
  if (id_ > 0) {
    Signal(SIGKILL);
    waitpid(id_, nullptr, 0);
  }
  CloseInput();
  CloseOutput();
  close(out_);
  close(err_);
}

bool Process::Write(std::string_view bytes) { return WriteAll(input_, bytes); }

void Process::CloseInput() {
  if (input_ >= 0) close(std::exchange(input_, -1));
}

std::optional<std::string> Process::ReadLine() {
  if (piped_ == nullptr) return std::nullopt;
  char* buffer = nullptr;
  std::size_t capacity = 0;
  const ssize_t size = getline(&buffer, &capacity, piped_);
  std::optional<std::string> line;
  if (size > 0) line.emplace(buffer, static_cast<std::size_t>(size));
  std::free(buffer);
  return line;
}

void Process::CloseOutput() {
  if (piped_ != nullptr) std::fclose(std::exchange(piped_, nullptr));
}

std::string Process::Out() const { return ReadFile(PathOf(out_), "stdout"); }
std::string Process::Err() const { return ReadFile(PathOf(err_), "stderr"); }

void Process::Signal(int signal) const {
  if (id_ > 0) kill(id_, signal);
}

bool Process::Running() const {
  siginfo_t info = {};
  return id_ > 0 &&
         waitid(P_PID, static_cast<id_t>(id_), &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
         info.si_pid == 0;
}

std::size_t Process::PeakMemory() const {
  constexpr std::string_view kField = "VmHWM:";
  const std::string status = ReadFile("/proc/" + std::to_string(id_) + "/status", "status");
  const std::size_t at = status.find(kField);
  return at == std::string::npos ? 0 : std::stoul(status.substr(at + kField.size())) * 1024;
}

Outcome Process::Wait() {
  int status = 0;
  if (id_ < 0) throw std::logic_error("The process has been waited for already.");
  Checked(waitpid(std::exchange(id_, -1), &status, 0), "waitpid");
  Outcome outcome = {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), Out(),
                     Err()};
  for (const int crash : {SIGSEGV, SIGABRT, SIGBUS, SIGFPE, SIGILL}) {
    EXPECT_NE(outcome.code, 128 + crash) << outcome;
  }
  for (const char* report : {"ERROR: AddressSanitizer", "ERROR: LeakSanitizer", "runtime error:"}) {
    EXPECT_EQ(outcome.err.find(report), std::string::npos) << outcome.err;
  }
  return outcome;
}

Outcome RunCommand(const Command& command, const Launch& launch) {
  return Process(command, launch).Wait();
}

Outcome RunShell(const std::string& script, const Launch& launch) {
  return RunCommand({"bash", "-c", script}, launch);
}

bool Eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

}  // namespace singer::test
