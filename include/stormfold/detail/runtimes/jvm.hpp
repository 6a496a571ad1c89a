#pragma once

// Java, Kotlin, Scala and the other languages of the JVM.
//
//     java.io.IOException: closed
//         at java.base/java.util.List.of(List.java:7) ~[na:na]
//     Caused by: ...

#include <stormfold/detail/runtimes/runtime.hpp>

#include <algorithm>

namespace stormfold::inline STORMFOLD_ABI::detail::runtimes::jvm {

/// With those of .NET, whose frames can stand in one stack with these on Android.
inline constexpr NameLists names{
    .noise =
        "java.lang.reflect java.lang.invoke jdk.internal.reflect sun.reflect com.sun.proxy jdk.proxy1 jdk.proxy2 "
        "jdk.proxy3 org.springframework.aop org.springframework.cglib net.sf.cglib net.bytebuddy javassist "
        "kotlin.reflect org.codehaus.groovy groovy.lang org.slf4j ch.qos org.apache.log4j org.apache.logging "
        "java.util.logging "
        "System.Reflection System.Runtime.CompilerServices System.Runtime.ExceptionServices "
        "System.RuntimeMethodHandle Castle.Proxies Castle.DynamicProxy Serilog NLog log4net",
    .runtime =
        "java javax jakarta jdk sun com.sun kotlin kotlinx scala clojure groovy android androidx com.android "
        "dalvik libcore System Mono Interop",
    .libraries =
        "org.apache org.springframework org.eclipse org.hibernate org.jboss org.glassfish org.postgresql org.h2 "
        "org.hsqldb org.sqlite org.mariadb org.jooq org.jdbi org.mybatis org.flywaydb org.bson org.json org.yaml "
        "org.junit org.gradle org.quartz org.redisson org.elasticsearch org.opensearch org.xnio org.thymeleaf "
        "org.jetbrains org.aspectj org.bouncycastle org.joda org.jsoup org.xerial org.asynchttpclient org.neo4j "
        "com.google com.fasterxml tools.jackson com.zaxxer com.mchange com.mysql com.mongodb com.microsoft "
        "com.amazonaws com.azure com.rabbitmq com.datastax com.squareup com.netflix com.ibm com.alibaba "
        "com.typesafe com.hazelcast com.github.benmanes com.ctc com.jcraft com.opencsv com.auth0 com.nimbusds "
        "io.netty io.grpc io.vertx io.undertow io.quarkus io.micronaut io.micrometer io.reactivex io.lettuce "
        "io.ktor io.javalin io.dropwizard io.smallrye io.opentelemetry io.r2dbc io.jsonwebtoken io.sentry "
        "io.github.resilience4j software.amazon redis.clients net.spy oracle okhttp3 okio retrofit2 reactor feign "
        "akka play cats zio junit liquibase freemarker "
        "Microsoft Newtonsoft Npgsql MySql MySqlConnector StackExchange MongoDB Dapper Polly Grpc Google Amazon "
        "Azure RabbitMQ Confluent MediatR AutoMapper FluentValidation MassTransit Hangfire RestSharp NHibernate",
};

inline bool is_frame(FrameLine& line) {
    const Text call = after_at(line);
    if (call.empty()) return line.alone && line.text[0] == '.' && has_form(line.text, "... % ");
    if (line.alone || line.after_own_frame) return true;
    const Text name = before(call, "(");
    return name.size() < call.size() && has(name, ".") && !has(trim(name), " ");
}

/// The first segment, or two of a reversed domain: `com.shop`, `de.shop`.
inline Text owner_of(Text function) noexcept {
    const bool country = has_form(function, "aa.") && is_lower(function[0]);
    const bool domain = country || starts_any(function, "com.|org.|net.|edu.|gov.|mil.|int.|biz.|dev.|pro.|xyz.");
    return first_segments(function, domain ? 2 : 1);
}

inline void read_frame(const FrameText& frame, Call& call) {
    Text text = drop(frame.text, 3);
    const Text name = split(text, '(');
    const Choices generated = "$$Lambda|CGLIB$|$$Enhancer|$$FastClass|$$_javassist|$ByteBuddy|$Proxy|$HibernateProxy";
    if (has(name, "$") && has(name, generated)) return;
    append(call.function, trim(after_last(name, "/")));
    call.origin = look_up_package<names>(call.function);
    call.owner = owner_of(call.function);
    call.reserved = starts_any(call.function, "java.|sun.|jdk.");
    if (const Text place = split(text, ')'); is_digit(last(place))) call.locate(place);
}

inline void read_thrown(Text head, Thrown& thrown) {
    read_typed(head, thrown);
    if (is(thrown.message, "null")) thrown.message = {};
    thrown.doubtful = !has(thrown.type, ".");
    thrown.overflow = has(thrown.type, "StackOverflow");
}

/// A structured log may give a cause's stack in a field of its own, and then the whole chain in the last one.
inline void drop_repeated_causes(Sections& sections) {
    auto field = sections.end() - 1;
    while (field != sections.begin() && (field->frames.empty() || at(field->head, 0) != field_mark)) --field;
    const auto repeats_first = [&](const Section& later) {
        return !later.frames.empty() && !sections[0].frames.empty() && later.frames[0] == sections[0].frames[0];
    };
    if (std::any_of(field + 1, sections.end(), repeats_first)) sections.erase(sections.begin(), field);
}

inline constexpr Runtime runtime{
    .is_frame = is_frame,
    .read_frame = read_frame,
    .has_keyword = true,
    .prints_bars = true,
    .read_thrown = read_thrown,
    .arrange = drop_repeated_causes,
    .names_have_packages = true,
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::runtimes::jvm
