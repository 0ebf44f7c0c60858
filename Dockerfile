FROM maven:3-eclipse-temurin-21 AS build
COPY . /source
RUN mvn --batch-mode --quiet --file /source -Dmaven.test.skip package

FROM eclipse-temurin:21-jre
RUN install -d -o 10001 -g 10001 -m 700 /data
COPY --from=build /source/webhook-inbox /source/local-runner/target/webhook-inbox.jar /opt/
# The launcher's first run makes its class-data archive, which the image's user could not write.
RUN ln -s /opt/webhook-inbox /usr/local/bin/ && webhook-inbox --version
USER 10001:10001
VOLUME /data
# SQLite sorts in temporary files, and /data is writable even in a read-only container.
ENV WEBHOOK_DATABASE=/data/inbox.db SQLITE_TMPDIR=/data HEAP_PERCENT=70 LC_ALL=C.UTF-8
EXPOSE 8080
ENTRYPOINT ["webhook-inbox"]
CMD ["serve", "--host", "0.0.0.0"]
