#pragma once

#include <arpa/inet.h>
#include <execinfo.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <string>
#include <system_error>
#include <thread>

namespace shop {

/// An error that remembers the stack it was thrown from.
class TracedError : public std::system_error {
public:
    TracedError(int error, const std::string& doing) : std::system_error(error, std::generic_category(), doing) {
        std::array<void*, 32> frames{};
        const int depth = backtrace(frames.data(), static_cast<int>(frames.size()));
        const std::unique_ptr<char*, void (*)(void*)> names(backtrace_symbols(frames.data(), depth), std::free);
        if (!names) return;
        for (const char* name : std::span(names.get(), static_cast<std::size_t>(depth))) {
            trace_.append("\n    ").append(name);
        }
    }

    [[nodiscard]] const std::string& trace() const { return trace_; }

private:
    std::string trace_;
};

/// A TCP socket on the loopback interface.
class Socket {
public:
    Socket() : descriptor_(::socket(AF_INET, SOCK_STREAM, 0)) {
        if (descriptor_ < 0) throw TracedError(errno, "socket");
    }
    ~Socket() { ::close(descriptor_); }
    Socket(const Socket&) = delete;
    Socket& operator=(const Socket&) = delete;

    /// Binds to a free port, and returns it.
    [[nodiscard]] std::uint16_t bind() const {
        sockaddr_in address = loopback(0);
        socklen_t size = sizeof address;
        if (::bind(descriptor_, reinterpret_cast<sockaddr*>(&address), size) != 0 ||
            ::getsockname(descriptor_, reinterpret_cast<sockaddr*>(&address), &size) != 0) {
            throw TracedError(errno, "bind");
        }
        return ntohs(address.sin_port);
    }

    [[gnu::noinline]] void connect(std::uint16_t port) const {
        const sockaddr_in address = loopback(port);
        if (::connect(descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) return;
        const int error = errno;
        throw TracedError(error, "connect to 127.0.0.1:" + std::to_string(port));
    }

    [[nodiscard]] int descriptor() const { return descriptor_; }

private:
    static sockaddr_in loopback(std::uint16_t port) {
        sockaddr_in address{};
        address.sin_family = AF_INET;
        address.sin_port = htons(port);
        address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        return address;
    }

    int descriptor_;
};

/// The dependency: it accepts connections until it is told to go away.
class Inventory {
public:
    Inventory() : port_(listener_.bind()) {
        if (::listen(listener_.descriptor(), SOMAXCONN) != 0) throw TracedError(errno, "listen");
        server_ = std::thread([socket = listener_.descriptor()] {
            for (int client = 0; (client = ::accept(socket, nullptr, nullptr)) >= 0;) ::close(client);
        });
    }
    ~Inventory() {
        go_away();
        server_.join();
    }
    Inventory(const Inventory&) = delete;
    Inventory& operator=(const Inventory&) = delete;

    /// From now on the kernel refuses connections to its port.
    void go_away() const { ::shutdown(listener_.descriptor(), SHUT_RDWR); }

    [[nodiscard]] std::uint16_t port() const { return port_; }

private:
    Socket listener_;
    std::uint16_t port_;
    std::thread server_;
};

}  // namespace shop
