<?xml version="1.0" encoding="UTF-8"?>
<ClassFactory>
  <ScriptClass classID="{22807247-D633-4ABC-8BA4-7167C7FDD476}" category="EditTask" subCategory="MusicEdit"
               name="Send to Barwright" sourceFile="main.js" functionName="createSend">
    <Attribute id="commandCategory" value="Barwright"/>
    <Attribute id="menuPriority" value="0"/>
  </ScriptClass>
  <ScriptClass classID="{EAE3E8A0-730C-4DBD-9945-E6F85E7CCDDD}" category="EditTask" subCategory="MusicEdit"
               name="Apply from Barwright" sourceFile="main.js" functionName="createApply">
    <Attribute id="commandCategory" value="Barwright"/>
    <Attribute id="menuPriority" value="0"/>
  </ScriptClass>
</ClassFactory>
