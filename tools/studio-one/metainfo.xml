<?xml version="1.0" encoding="UTF-8"?>
<MetaInformation>
  <Attribute id="Package:ID" value="barwright.scripts"/>
  <Attribute id="Package:Name" value="Barwright"/>
  <Attribute id="Package:Version" value="1.0.0"/>
  <Attribute id="Package:Vendor" value="Barwright"/>
</MetaInformation>
