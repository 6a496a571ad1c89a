#pragma once

#include <stormfold/version.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>

// These are declared as <windows.h> declares them, which would bring its macros into the host's code.
struct _OVERLAPPED;
struct _SECURITY_ATTRIBUTES;
extern "C" {
using StormfoldWindowsSize = std::conditional_t<sizeof(void*) == 8, unsigned long long, unsigned long>;
__declspec(dllimport) int __stdcall CloseHandle(void*);
__declspec(dllimport) int __stdcall ConvertSecurityDescriptorToStringSecurityDescriptorW(void*, unsigned long,
                                                                                         unsigned long, wchar_t**,
                                                                                         unsigned long*);
__declspec(dllimport) int __stdcall ConvertStringSecurityDescriptorToSecurityDescriptorW(const wchar_t*, unsigned long,
                                                                                         void**, unsigned long*);
__declspec(dllimport) void* __stdcall CreateFileMappingW(void*, _SECURITY_ATTRIBUTES*, unsigned long, unsigned long,
                                                         unsigned long, const wchar_t*);
__declspec(dllimport) void* __stdcall CreateFileW(const wchar_t*, unsigned long, unsigned long, _SECURITY_ATTRIBUTES*,
                                                  unsigned long, unsigned long, void*);
__declspec(dllimport) void* __stdcall GetCurrentProcess();
__declspec(dllimport) int __stdcall GetKernelObjectSecurity(void*, unsigned long, void*, unsigned long, unsigned long*);
__declspec(dllimport) unsigned long __stdcall GetLastError();
__declspec(dllimport) void* __stdcall LocalFree(void*);
__declspec(dllimport) void* __stdcall MapViewOfFile(void*, unsigned long, unsigned long, unsigned long,
                                                    StormfoldWindowsSize);
__declspec(dllimport) int __stdcall SetKernelObjectSecurity(void*, unsigned long, void*);
__declspec(dllimport) int __stdcall UnmapViewOfFile(const void*);
__declspec(dllimport) int __stdcall WriteFile(void*, const void*, unsigned long, unsigned long*, _OVERLAPPED*);
}

namespace stormfold::inline STORMFOLD_ABI::detail::spill {

/// As in posix_file.hpp.
class File {
public:
    File() = default;
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File() {
        if (data_ != nullptr) UnmapViewOfFile(data_);
        if (file_ != nullptr) CloseHandle(file_);
        LocalFree(owner_only_);
    }

    [[nodiscard]] std::string open(const std::filesystem::path& path) {
        if (!describe_owner_only()) return last_error();
        struct {
            unsigned long size;
            void* descriptor;
            int is_inherited;
        } attributes{sizeof attributes, owner_only_, 0};
        void* const file =
            CreateFileW(path.c_str(), read_write_and_protect, share_with_readers,
                        reinterpret_cast<_SECURITY_ATTRIBUTES*>(&attributes), open_or_create, 0, nullptr);
        if (reinterpret_cast<std::intptr_t>(file) != -1) {
            file_ = file;
            return {};
        }
        return GetLastError() == sharing_violation ? "another process is writing it, or this one has it open already"
                                                   : last_error();
    }

    [[nodiscard]] std::string map(std::size_t size, std::string_view header) {
        if (SetKernelObjectSecurity(file_, protected_access_list, owner_only_) == 0)
            return "it cannot be made private: " + last_error();
        unsigned long written = 0;
        if (!header.empty() &&
            WriteFile(file_, header.data(), static_cast<unsigned long>(header.size()), &written, nullptr) == 0)
            return last_error();
        // This extends the file, and fails if the disk has no room for it.
        void* const mapping =
            CreateFileMappingW(file_, nullptr, writable_pages, static_cast<unsigned long>(std::uint64_t{size} >> 32U),
                               static_cast<unsigned long>(size), nullptr);
        if (mapping == nullptr) return last_error();
        data_ = static_cast<char*>(MapViewOfFile(mapping, writable_view, 0, 0, size));
        std::string problem = data_ == nullptr ? last_error() : "";
        CloseHandle(mapping);
        return problem;
    }

    [[nodiscard]] char* data() const noexcept { return data_; }

private:
    static constexpr unsigned long read_write_and_protect = 0xc0040000;  // GENERIC_READ | GENERIC_WRITE | WRITE_DAC
    static constexpr unsigned long share_with_readers = 1;               // FILE_SHARE_READ
    static constexpr unsigned long open_or_create = 4;                   // OPEN_ALWAYS
    static constexpr unsigned long sharing_violation = 32;               // ERROR_SHARING_VIOLATION
    static constexpr unsigned long protected_access_list = 0x80000004;   // [PROTECTED_]DACL_SECURITY_INFORMATION
    static constexpr unsigned long writable_pages = 4;                   // PAGE_READWRITE
    static constexpr unsigned long writable_view = 2;                    // FILE_MAP_WRITE
    static constexpr unsigned long owner = 1;                            // OWNER_SECURITY_INFORMATION

    /// All access for the owner of this process, and none inherited from the folder.
    bool describe_owner_only() {
        std::array<std::uint64_t, 32> process{};
        unsigned long size = 0;
        wchar_t* text = nullptr;  // "O:" and the owner's id.
        if (GetKernelObjectSecurity(GetCurrentProcess(), owner, process.data(), sizeof process, &size) == 0 ||
            ConvertSecurityDescriptorToStringSecurityDescriptorW(process.data(), 1, owner, &text, nullptr) == 0)
            return false;
        const std::wstring list = L"D:P(A;;FA;;;" + std::wstring(text).erase(0, 2) + L')';
        LocalFree(text);
        return ConvertStringSecurityDescriptorToSecurityDescriptorW(list.c_str(), 1, &owner_only_, nullptr) != 0;
    }

    static std::string last_error() { return std::system_category().message(static_cast<int>(GetLastError())); }

    void* owner_only_ = nullptr;
    void* file_ = nullptr;
    char* data_ = nullptr;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::spill
