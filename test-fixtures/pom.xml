<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.webhookinbox</groupId>
    <artifactId>webhook-inbox</artifactId>
    <version>0.3.0</version>
  </parent>
  <artifactId>test-fixtures</artifactId>
  <description>Sample events, a settable clock and private databases.</description>
</project>
