// A SQLite VFS that keeps in $SYNCED_FOLDER what a power cut would leave: each file as of its last
// sync, and a deleted file until its folder is synced. Preloaded, it becomes a program's default.

#include <sqlite3.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <string>
#include <utility>

namespace {

namespace fs = std::filesystem;

struct WatchedFile {
  fs::path synced;
  const sqlite3_io_methods* real = nullptr;
  sqlite3_io_methods methods = {};
  bool syncs_folder = false;  // SQLite does so with the first sync of a journal or log.
};

sqlite3_vfs* real_vfs = nullptr;
sqlite3_vfs watching_vfs;
std::map<sqlite3_file*, WatchedFile> watched;
std::set<fs::path> deleted;

fs::path SyncedPath(const char* name) {
  return fs::path(std::getenv("SYNCED_FOLDER")) / fs::path(name).filename();
}

void SyncFolder() {
  for (const fs::path& path : std::exchange(deleted, {})) fs::remove(path);
}

// It reads through SQLite's descriptor, since closing another would drop the file's locks.
int Sync(sqlite3_file* file, int flags) {
  WatchedFile& entry = watched.at(file);
  if (std::exchange(entry.syncs_folder, false)) SyncFolder();
  sqlite3_int64 size = 0;
  entry.real->xFileSize(file, &size);
  std::string bytes(size, '\0');
  entry.real->xRead(file, bytes.data(), static_cast<int>(size), 0);
  const fs::path draft = SyncedPath("draft");
  std::ofstream(draft, std::ios::binary) << bytes;
  fs::rename(draft, entry.synced);
  return entry.real->xSync(file, flags);
}

int Open(sqlite3_vfs* /*vfs*/, const char* name, sqlite3_file* file, int flags, int* out_flags) {
  const int result = real_vfs->xOpen(real_vfs, name, file, flags, out_flags);
  if (result != SQLITE_OK || name == nullptr) return result;
  WatchedFile& entry = watched[file] = {SyncedPath(name), file->pMethods, *file->pMethods,
                                        (flags & SQLITE_OPEN_MAIN_DB) == 0};
  entry.methods.xSync = Sync;
  file->pMethods = &entry.methods;
  return result;
}

int Delete(sqlite3_vfs* /*vfs*/, const char* name, int sync_folder) {
  deleted.insert(SyncedPath(name));
  if (sync_folder != 0) SyncFolder();
  return real_vfs->xDelete(real_vfs, name, sync_folder);
}

[[gnu::constructor]] void Register() {
  real_vfs = sqlite3_vfs_find(nullptr);
  watching_vfs = *real_vfs;
  watching_vfs.zName = "power-cut";
  watching_vfs.xOpen = Open;
  watching_vfs.xDelete = Delete;
  sqlite3_vfs_register(&watching_vfs, /*makeDflt=*/1);
}

}  // namespace
