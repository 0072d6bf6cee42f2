<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="text/x-tapewalk">
    <comment>Tapewalk graph</comment>
    <sub-class-of type="text/plain"/>
    <icon name="tapewalk"/>
    <glob pattern="*.tape"/>
  </mime-type>
  <mime-type type="application/x-tapewalk-recording">
    <comment>Tapewalk recording</comment>
    <sub-class-of type="application/zip"/>
    <icon name="tapewalk"/>
    <glob pattern="*.tapez"/>
  </mime-type>
  <mime-type type="application/x-onnx">
    <comment>ONNX model</comment>
    <glob pattern="*.onnx"/>
  </mime-type>
</mime-info>
